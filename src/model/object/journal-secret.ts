import { isSecret, type KubeObject } from './object.js';

/** The label on every Secret that holds a part of a journal. Its value is the run's id. */
export const RUN_LABEL = 'fieldmend.io/run';

/** Goes by the label, because a metadata-only list does not give a Secret's type. */
export function isJournalSecret(object: KubeObject): boolean {
  return object.metadata.labels?.[RUN_LABEL] !== undefined && isSecret(object);
}
