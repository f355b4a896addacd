import { messageOf } from '../../errors.js';
import { namePaths } from '../../forecast/index.js';
import { fieldName, type Path } from '../../model/fieldset/path.js';
import { objectWords } from '../../model/object/names.js';
import { qualifiedKind, type ObjectRef } from '../../model/object/object.js';
import { KEEPER } from '../../model/ownership/entry.js';
import { shellCommand } from '../../model/text/shell.js';
import type { Journal } from '../../records/index.js';
import { Obstacle } from '../attempts.js';
import type { RecordedWrite } from '../past/recorded.js';
import { failed, type ObjectResult } from '../result.js';
import type { Session } from '../session.js';
import { rollBack } from './reversal.js';

/** A write that deleted values, with the journal that it is in. */
export interface Deletion {
  journal: Journal;
  write: RecordedWrite;
  result: ObjectResult;
}

/**
 * Takes a deletion back, and ends its checks in the journal. Resolves to the object's result, as failed.
 * If the values cannot be written, the checks stay open.
 */
export async function putBack(
  session: Session,
  { journal, write, result }: Deletion,
  problem: string,
  hint: string,
): Promise<ObjectResult> {
  let lost;
  try {
    lost = await rollBack(session, journal, write);
  } catch (error) {
    const run = journal.file?.path ?? journal.id;
    const where = ['--only', ...objectWords(write), '--context', session.cluster.context];
    const undo = ['fieldmend', 'undo', run, '--restore-values', ...where];
    const reason = `${problem}; putting its values back failed too: ${messageOf(error)}`;
    return failed(result, new Obstacle(reason, `Run: ${shellCommand(undo)}`));
  }
  const outcome =
    lost.length > 0
      ? `${namePaths(lost.map(({ path }) => path))} could not be put back`
      : `its values were put back, under ${KEEPER}`;
  const reason = `${problem}; ${outcome}`;
  await journal.checked(write.id, reason);
  return failed(result, new Obstacle(reason, hint));
}

/** Whether the write deleted from the data of a ConfigMap or a Secret. */
export function isConfigDeletion(write: RecordedWrite): boolean {
  const { forecast } = write;
  const isData = ({ elements }: { elements: Path }) =>
    ['data', 'binaryData'].includes(fieldName(elements[0]) ?? '');
  return (
    ['ConfigMap', 'Secret'].includes(qualifiedKind(write)) &&
    forecast?.now === true &&
    forecast.changes.some(isData)
  );
}

/** `sources` are what the workload reads, as `configReadBy` gives them. */
export function isReadBy(config: ObjectRef, workload: ObjectRef, sources: ReadonlySet<string>): boolean {
  return config.namespace === workload.namespace && sources.has(`${config.kind}/${config.name}`);
}
