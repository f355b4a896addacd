import type { FileObject } from '../../input/index.js';
import type { KubeObject } from '../../model/object/object.js';
import { identityOf, isApplyOf } from '../../model/ownership/entry.js';
import { subjectOf, type Instructions, type LoadedSubject } from './subject.js';

export const SHOW_MANAGED_FIELDS =
  'kubectl leaves managedFields out unless it is given --show-managed-fields. Save the dump again with that flag.';

export function isTracked({ metadata }: KubeObject): boolean {
  return (metadata.managedFields?.length ?? 0) > 0;
}

/** An object of a file, which cannot be read again at the version that its deployer applies. */
export function loadDumped(object: KubeObject, instructions: Instructions): LoadedSubject {
  const subject = subjectOf(object, instructions, { whole: false });
  const { deployer } = subject;
  const applied = object.metadata.managedFields?.find((raw) => isApplyOf(identityOf(raw), deployer.manager));
  const apiVersion = applied?.apiVersion || object.apiVersion;
  const hasContent = Object.keys(object).some((name) => !['apiVersion', 'kind', 'metadata'].includes(name));
  if (deployer.skip?.reason === 'untracked') deployer.skip = { ...deployer.skip, hint: SHOW_MANAGED_FIELDS };
  return {
    ...subject,
    live: { ...object, apiVersion },
    whole: hasContent && apiVersion === object.apiVersion,
  };
}

/** Of two copies of one object, the one that ranks higher counts: the newer, unless it lacks managedFields. */
export function rankOf({ object }: FileObject): number {
  return isTracked(object) ? Number(object.metadata.resourceVersion) || 0 : -1;
}
