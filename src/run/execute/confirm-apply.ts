import { attemptApply, hasEntryToAbsorb } from '../../compare/index.js';
import { messageOf } from '../../errors.js';
import { changesBetween, namePaths } from '../../forecast/index.js';
import { overlaps, setOf } from '../../model/fieldset/set.js';
import type { KubeObject } from '../../model/object/object.js';
import { ownedFields, parseEntries } from '../../model/ownership/entry.js';
import type { Session } from '../session.js';
import type { Migration } from './migration.js';

/** With a manifest, the forecast can be put to the test: a dry run of the very apply that the deployer will send. */
export async function problemWithApply(
  session: Session,
  { write, next: manifest, deployer, unblocks, forecast }: Migration,
  written: KubeObject,
): Promise<string | undefined> {
  if (!manifest || deployer.clientSide) return undefined;
  const facts = { live: written, deployer: { ...deployer, unforced: unblocks && deployer.unforced } };
  const attempt = await attemptApply(facts, manifest, session.dryRuns(write.type, written)).catch(messageOf);
  if (typeof attempt === 'string') return `the apply of its manifest could not be confirmed: ${attempt}`;
  const { answer, conflicts } = attempt;
  if (answer.outcome === 'unsupported') return undefined;
  if (answer.outcome === 'refused') {
    // The deployer will first take over its own Update entry, which no dry run can do, so only others' conflicts tell.
    const isTelling = !hasEntryToAbsorb(facts) || conflicts.length > 0;
    return isTelling ? `the server would refuse the apply of its manifest: ${answer.message}` : undefined;
  }

  const entries = parseEntries(written.metadata.managedFields);
  const { object } = answer;
  // Anyone's write since ours would show up as the apply's doing.
  if (
    object.apiVersion !== written.apiVersion ||
    object.metadata.resourceVersion !== written.metadata.resourceVersion
  )
    return undefined;
  const shown = setOf([...forecast.changes, ...(forecast.later ?? [])].map(({ path }) => path));
  const unseen = changesBetween(written, object, ownedFields(entries))
    .filter((change) => !('to' in change) && !change.bookkeeping && !overlaps(shown, change.path))
    .map(({ path }) => path);
  return unseen.length > 0 ? `the apply of its manifest would also delete ${namePaths(unseen)}` : undefined;
}
