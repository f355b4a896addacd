import { nextValue } from '../../compare/index.js';
import { hasDeleterEntry } from '../../decide/index.js';
import { messageOf } from '../../errors.js';
import { changesBeyond, namePaths, realChanges } from '../../forecast/index.js';
import { DivergedError, rehearse, UnconfirmedError, writeOwnership } from '../../kube/index.js';
import { leavesOf, setOf } from '../../model/fieldset/set.js';
import { isObject } from '../../model/json/value.js';
import type { ManagedFieldsEntry } from '../../model/object/object.js';
import { DELETER, normalize, ownedFields, parseEntries } from '../../model/ownership/entry.js';
import { JournalError, storeForecast, type Announcement, type Journal } from '../../records/index.js';
import { Obstacle, untilSettled } from '../attempts.js';
import { findRecorded, type RecordedWrite } from '../past/recorded.js';
import { failed, withWarnings } from '../result.js';
import type { Session } from '../session.js';
import { problemWithApply } from './confirm-apply.js';
import type { Migration, Prepared } from './migration.js';
import { rollBack } from './reversal.js';
import { writeFor, writeJournalled } from './write.js';

const TRY_AGAIN = 'Put that right, and run the command again.';
const RELEASE_CHANGED = 'its Helm release has changed during the run';
const SEE_NEW_PLAN = 'Run the command again to see the new plan.';
const CHECK_CONTENT = "The webhook's change is still in the object: compare it with your manifests.";

/** Throws if a plan that was made again after a conflict may not stand in for the one that was shown. */
export type Approval = (fresh: Migration, shown: Migration) => void;

export const nothingUnseen: Approval = (fresh, shown) => {
  if (fresh.write.uid !== shown.write.uid)
    throw new Obstacle('it was deleted and made anew during the run', SEE_NEW_PLAN);
  const unseen = changesBeyond(realChanges(fresh.forecast), shown.forecast.changes);
  if (unseen.length > 0) {
    const paths = namePaths(unseen.map(({ path }) => path));
    throw new Obstacle(
      `it changed during the run, and the new plan would also change ${paths}`,
      SEE_NEW_PLAN,
    );
  }
  if (fresh.forecast.now && !shown.forecast.now)
    throw new Obstacle(
      'it changed during the run, and its values would now be deleted at once',
      SEE_NEW_PLAN,
    );
  if (fresh.forecast.rollout && !shown.forecast.rollout)
    throw new Obstacle('it changed during the run, and its pods would now restart', SEE_NEW_PLAN);
  if (fresh.forecast.checked !== shown.forecast.checked && fresh.forecast.checked === 'local') {
    throw new Obstacle(
      'it changed during the run, and the server could not check the new plan',
      SEE_NEW_PLAN,
    );
  }
};

/**
 * Migrates one object, or without a journal only rehearses that. Every failure is told in the result,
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
      const current = isRetry ? await shown.replan() : prepared;
      const { migration, result } = current;
      if (!migration) return current;
      if (isRetry) approve(migration, shown);
      const deferred = isRetry ? prepared.defer?.(migration) : undefined;
      if (deferred) return { ...current, migration: undefined, result: { ...result, ...deferred } };
      if (!journal) return rehearse(session.cluster, migration.write).then(() => current);
      const warnings: string[] = [];
      const written = await migrateObject(
        session,
        migration,
        journal,
        prepared.watches ?? false,
        warnings,
      ).finally(() => journal.cancel(migration.write));
      const apply = result.apply && { ...result.apply, cure: undefined };
      return {
        ...current,
        written,
        result: withWarnings({ ...result, status: 'migrated', apply }, warnings),
      };
    });
  } catch (error) {
    if (error instanceof JournalError) throw error;
    const unconfirmed = error instanceof UnconfirmedError;
    return { ...prepared, migration: undefined, unconfirmed, result: failed(prepared.result, error) };
  }
}

/** Tells the journal that the write is coming, so that it can be stored in the cluster with others. */
export function expectWrite(journal: Journal, migration: Migration): void {
  journal.expect(migration.write, () => announcementOf(migration));
}

function announcementOf(migration: Migration): Announcement {
  const { write, apiVersion, deployer, release, valueless, values, recordedForecast } = migration;
  return {
    ...write.ref,
    apiVersion,
    uid: write.uid,
    target: deployer.manager,
    release: release && { namespace: release.namespace, name: release.name },
    before: write.before,
    valueless,
    values,
    forecast: storeForecast(recordedForecast),
  };
}

/** A Helm upgrade that declares a leftover at its live value does not change the object, so no conflict would tell. */
async function hasReleaseChanged(session: Session, { release, forecast }: Migration): Promise<boolean> {
  return (
    forecast.now === true && release !== undefined && (await session.apps()).releases.hasChanged(release)
  );
}

/** Sends the write and confirms it, or rolls it back and throws. Adds to `warnings` what is left to tidy up. */
async function migrateObject(
  session: Session,
  migration: Migration,
  journal: Journal,
  watches: boolean,
  warnings: string[],
): Promise<RecordedWrite> {
  const { write, health, deployer } = migration;
  if (await hasReleaseChanged(session, migration)) throw new Obstacle(RELEASE_CHANGED, SEE_NEW_PLAN);
  const intent = announcementOf(migration);
  const { id, record } = journal.announce({ ...intent, ...(watches && health && { watched: true }) }, write);

  async function fail(problem: string, after: ManagedFieldsEntry[], hint: string): Promise<never> {
    await rollBack(session, journal, { ...intent, id, after }).catch((error: unknown) => {
      // A webhook that changed the content of the write may do the same to its rollback.
      if (error instanceof DivergedError && error.flaw === 'content') return;
      throw new Obstacle(
        `${problem}; rolling the write back failed too: ${messageOf(error)}`,
        'Run `fieldmend undo` with this journal.',
      );
    });
    const reason = `${problem}; its earlier ${write.values ? 'values and ' : ''}entries were put back`;
    if (write.values) await journal.checked(id, withoutServersWords(reason));
    throw new Obstacle(reason, hint);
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
  // Helm records a new revision before it reads any object. If it read this one before the deletion, it will not write
  // the value again. A release that cannot be read now is treated the same.
  if (deployer.clientSide && write.values && (await hasReleaseChanged(session, migration).catch(() => true)))
    return fail(RELEASE_CHANGED, announced, SEE_NEW_PLAN);
  if (hasDeleterEntry(written)) {
    await sweep(session, journal, recorded, migration).catch((error: unknown) => {
      warnings.push(
        `Its ${DELETER} entry could not be dropped (${messageOf(error)}). Run the same command again.`,
      );
    });
  }
  const problem = await problemWithApply(session, migration, written);
  return problem ? fail(problem, announced, TRY_AGAIN) : recorded;
}

/** The server's words follow a colon, and may quote the coming manifest. */
const withoutServersWords = (reason: string) => reason.replace(/: .*(?=; its earlier)/s, '');

/**
 * Drops the `fieldmend-now` entry that a deletion leaves. It owns any default that came back in the deleted value's
 * place, and an unforced apply would later conflict with that. It also owns an atomic map that has lost a key, and
 * that goes back to the deployer.
 */
function sweep(
  session: Session,
  journal: Journal,
  deletion: RecordedWrite,
  migration: Migration,
): Promise<void> {
  const { newOwner } = migration;
  return untilSettled(async () => {
    const found = await findRecorded(session, deletion);
    if (found.gone || !hasDeleterEntry(found.live)) return;
    const current = parseEntries(found.live.metadata.managedFields);
    const own = ownedFields(current.filter(({ manager }) => manager === DELETER));
    const declared = setOf(leavesOf(own).filter((path) => isObject(nextValue(migration, path))));
    const entries = normalize([
      ...current.filter(({ manager }) => manager !== DELETER),
      ...(newOwner?.operation === 'Update' ? [{ ...newOwner, fields: declared }] : []),
    ]);
    const write = await writeFor(session, found.type, found.live, entries, found.versions);
    await writeJournalled(session, journal, write, deletion, { sweeps: deletion.id });
  });
}
