import { messageOf } from '../../errors.js';
import { changesBetween, changesBeyond, namePaths, realChanges } from '../../forecast/index.js';
import { DivergedError, dryRunApply, rehearse, writeOwnership } from '../../kube/index.js';
import { overlaps, setOf } from '../../model/fieldset/set.js';
import type { KubeObject, ManagedFieldsEntry } from '../../model/object/object.js';
import { ownedFields, parseEntries } from '../../model/ownership/entry.js';
import { JournalError, storeForecast, type Journal } from '../../records/index.js';
import type { ObjectReport } from '../../report/index.js';
import { prepareOnce, type Migration, type Prepared } from '../assess/prepare.js';
import { failed, Obstacle, untilSettled } from '../attempts.js';
import type { Session } from '../session.js';
import { planReversal } from './reversal.js';

const TRY_AGAIN = 'Put that right, and run the command again.';
const CHECK_CONTENT = "The webhook's change is still in the object: compare it with Git.";

/** Throws if a plan that was made again after a conflict may not stand in for the one that was shown. */
export type Approval = (fresh: Migration, shown: Migration) => void;

export const nothingUnseen: Approval = (fresh, shown) => {
  const again = 'Run the command again to see the new plan.';
  if (fresh.write.uid !== shown.write.uid)
    throw new Obstacle('it was deleted and made anew during the run', again);
  const unseen = changesBeyond(realChanges(fresh.forecast), shown.forecast.changes);
  if (unseen.length > 0) {
    const paths = namePaths(unseen.map(({ path }) => path));
    throw new Obstacle(`it changed during the run, and the new plan would also change ${paths}`, again);
  }
  if (fresh.forecast.checked !== shown.forecast.checked && fresh.forecast.checked === 'local') {
    throw new Obstacle('it changed during the run, and the server could not check the new plan', again);
  }
};

/**
 * Migrates one object, or without a journal only rehearses that. Every failure is told in the report,
 * except the journal's, which must stop the run.
 */
export async function execute(
  session: Session,
  prepared: Prepared,
  journal: Journal | undefined,
  approve: Approval = nothingUnseen,
): Promise<Prepared> {
  const shown = prepared.migration;
  if (!shown) return prepared;
  try {
    return await untilSettled(async (isRetry) => {
      const current = isRetry ? await prepareOnce(session, prepared, prepared.instructions) : prepared;
      const { migration, report } = current;
      if (!migration) return current;
      if (isRetry) approve(migration, shown);
      if (!journal) return rehearse(session.cluster, migration.write).then(() => current);
      await migrateObject(session, migration, report, journal);
      return { ...current, report: { ...report, status: 'migrated' } };
    });
  } catch (error) {
    if (error instanceof JournalError) throw error;
    return { ...prepared, migration: undefined, report: failed(prepared.report, error) };
  }
}

async function migrateObject(
  session: Session,
  migration: Migration,
  report: ObjectReport,
  journal: Journal,
): Promise<void> {
  const { write, forecast, valueless } = migration;
  const { target, apiVersion } = report;
  const subject = { ...write.ref, apiVersion, uid: write.uid, target, before: write.before, valueless };
  const { id, record } = journal.announce({ ...subject, forecast: storeForecast(forecast) });

  async function rollBack(problem: string, after: ManagedFieldsEntry[], hint: string): Promise<never> {
    try {
      await untilSettled(async () => {
        const reversal = await planReversal(session, [{ ...subject, after }], false);
        if (!reversal.write) return;
        const rollback = journal.announce({ ...subject, before: reversal.write.before, reverts: id });
        await writeOwnership(session.cluster, reversal.write, rollback.record);
      });
    } catch (error) {
      // A webhook that changed the content of the write may do the same to its rollback.
      if (!(error instanceof DivergedError && error.flaw === 'content')) {
        throw new Obstacle(
          `${problem}; rolling the write back failed too: ${messageOf(error)}`,
          'Run `fieldmend undo` with this journal.',
        );
      }
    }
    throw new Obstacle(`${problem}; its earlier entries were put back`, hint);
  }

  // An object that was read back may hold others' later entries, which a rollback must not take for ours.
  let announced = write.after;
  const written = await writeOwnership(session.cluster, write, (after) => record((announced = after))).catch(
    (error: unknown) => {
      if (!(error instanceof DivergedError)) throw error;
      return rollBack(error.message, error.actual, error.flaw === 'content' ? CHECK_CONTENT : TRY_AGAIN);
    },
  );
  const problem = await problemWithApply(session, migration, target, written);
  if (problem) await rollBack(problem, announced, TRY_AGAIN);
}

/** With a manifest, the forecast can be put to the test: a dry run of the very apply that the target will send. */
async function problemWithApply(
  session: Session,
  { write, manifest, forecast }: Migration,
  target: string | undefined,
  written: KubeObject,
): Promise<string | undefined> {
  if (!manifest || target === undefined) return undefined;
  let trial;
  try {
    trial = await dryRunApply(session.cluster, write.type, manifest, target);
  } catch (error) {
    return `the apply of its manifest could not be confirmed: ${messageOf(error)}`;
  }
  if (trial.outcome === 'refused')
    return `the server would refuse the apply of its manifest: ${trial.message}`;
  if (trial.outcome === 'unsupported') return undefined;
  const { object } = trial;
  // Anyone's write since ours would show up as the apply's doing.
  if (
    object.apiVersion !== written.apiVersion ||
    object.metadata.resourceVersion !== written.metadata.resourceVersion
  )
    return undefined;
  const shown = setOf(forecast.changes.map(({ path }) => path));
  const unseen = changesBetween(written, object, ownedFields(parseEntries(write.after)))
    .filter((change) => !('to' in change) && !change.bookkeeping && !overlaps(shown, change.path))
    .map(({ path }) => path);
  return unseen.length > 0 ? `the apply of its manifest would also delete ${namePaths(unseen)}` : undefined;
}
