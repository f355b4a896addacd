import { messageOf } from '../../errors.js';
import { changesBeyond, namePaths, realChanges } from '../../forecast/index.js';
import { DivergedError, rehearse, UnconfirmedError, writeOwnership } from '../../kube/index.js';
import type { ManagedFieldsEntry } from '../../model/object/object.js';
import { DELETER, parseEntries } from '../../model/ownership/entry.js';
import { hasDeleterEntry } from '../../plan/index.js';
import { JournalError, storeForecast, type Journal } from '../../records/index.js';
import type { ObjectReport } from '../../report/index.js';
import { prepareOnce, type Migration, type Prepared } from '../assess/prepare.js';
import { failed, Obstacle, untilSettled } from '../attempts.js';
import type { Session } from '../session.js';
import { problemWithApply } from './confirm-apply.js';
import { findRecorded, rollBack, type RecordedWrite } from './reversal.js';
import { writeFor, writeJournalled } from './write.js';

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
  if (fresh.forecast.rollout && !shown.forecast.rollout)
    throw new Obstacle('it changed during the run, and its pods would now restart', again);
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
      const deferred = isRetry ? prepared.defer?.(migration) : undefined;
      if (deferred) return { ...current, migration: undefined, report: { ...report, ...deferred } };
      if (!journal) return rehearse(session.cluster, migration.write).then(() => current);
      if (migration.forecast.now) await requireSameRelease(session, report);
      const written = await migrateObject(session, migration, report, journal, prepared.watches);
      return { ...current, written, report: { ...report, status: 'migrated', remedy: undefined } };
    });
  } catch (error) {
    if (error instanceof JournalError) throw error;
    const unconfirmed = error instanceof UnconfirmedError;
    return { ...prepared, migration: undefined, unconfirmed, report: failed(prepared.report, error) };
  }
}

/** An upgrade that declares a leftover at its live value does not change the object, so no conflict would tell. */
async function requireSameRelease(session: Session, { release }: ObjectReport): Promise<void> {
  if (release && (await (await session.apps()).releases.hasChanged(release)))
    throw new Obstacle(
      'its Helm release has changed during the run',
      'Run the command again to see the new plan.',
    );
}

async function migrateObject(
  session: Session,
  migration: Migration,
  report: ObjectReport,
  journal: Journal,
  watches = false,
): Promise<RecordedWrite> {
  const { write, forecast, valueless, values, health } = migration;
  const { target, apiVersion } = report;
  const intent = {
    ...write.ref,
    apiVersion,
    uid: write.uid,
    target,
    before: write.before,
    valueless,
    values,
    forecast: storeForecast(forecast),
  };
  const { id, record } = journal.announce({ ...intent, ...(watches && health && { watched: true }) });

  async function fail(problem: string, after: ManagedFieldsEntry[], hint: string): Promise<never> {
    await rollBack(session, journal, { ...intent, id, after }).catch((error: unknown) => {
      // A webhook that changed the content of the write may do the same to its rollback.
      if (error instanceof DivergedError && error.flaw === 'content') return;
      throw new Obstacle(
        `${problem}; rolling the write back failed too: ${messageOf(error)}`,
        'Run `fieldmend undo` with this journal.',
      );
    });
    throw new Obstacle(
      `${problem}; its earlier ${write.values ? 'values and ' : ''}entries were put back`,
      hint,
    );
  }

  // An object that was read back may hold others' later entries, which a rollback must not take for ours.
  let announced = write.after;
  const written = await writeOwnership(session.cluster, write, (after) => record((announced = after))).catch(
    (error: unknown) => {
      if (!(error instanceof DivergedError)) throw error;
      return fail(error.message, error.actual, error.flaw === 'content' ? CHECK_CONTENT : TRY_AGAIN);
    },
  );
  const recorded = { ...intent, id, after: announced };
  if (hasDeleterEntry(written)) {
    await sweep(session, journal, recorded).catch((error: unknown) => {
      if (error instanceof JournalError) throw error;
      (report.warnings ??= []).push(
        `Its ${DELETER} entry could not be dropped (${messageOf(error)}). Run the same command again.`,
      );
    });
  }
  const problem = await problemWithApply(session, migration, written);
  return problem ? fail(problem, announced, TRY_AGAIN) : recorded;
}

/** The deleting write comes to own any default that returns, which an unforced apply would later conflict with. */
function sweep(session: Session, journal: Journal, deletion: RecordedWrite): Promise<void> {
  return untilSettled(async () => {
    const found = await findRecorded(session, deletion);
    if (found.gone || !hasDeleterEntry(found.live)) return;
    const entries = parseEntries(found.live.metadata.managedFields).filter(
      ({ manager }) => manager !== DELETER,
    );
    const write = await writeFor(session, found.type, found.live, entries, found.versions);
    await writeJournalled(session, journal, write, deletion, { sweeps: deletion.id });
  });
}
