import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../errors.js';
import type { KubeObject, ManagedFieldsEntry } from '../../model/object/object.js';
import type { Cluster, Request } from '../cluster.js';
import { isRequestError } from '../errors.js';
import { readObject } from '../read/objects.js';
import { conditionalPatch, dryRun, setEntries } from './dry-run.js';
import { describeFlaw, flawIn, isWiped, traceOf, type Flaw, type Write } from './write.js';

/** `diverged`: written, but not as intended. `unknown`: it may or may not have been written. */
export type Outcome = 'written' | 'unwritten' | 'diverged' | 'unknown';

/** Puts the intended entries on disk, and returns the function that records how the write went. */
export type Recorder = (
  after: ManagedFieldsEntry[],
) => Promise<(outcome: Outcome, actual?: ManagedFieldsEntry[]) => void>;

/** The server stored something other than what its own dry run showed. */
export class DivergedError extends Error {
  override readonly name = 'DivergedError';

  constructor(
    message: string,
    readonly flaw: Flaw,
    readonly actual: ManagedFieldsEntry[],
  ) {
    super(message);
  }
}

/** The object is no longer as it was read. Read it and plan again. */
export class ConflictError extends Error {
  override readonly name = 'ConflictError';
}

/** The write may or may not have happened. */
export class UnconfirmedError extends Error {
  override readonly name = 'UnconfirmedError';

  constructor(cause: unknown) {
    super(`the write was not confirmed (${messageOf(cause)}); it is in the journal in case it happened`, {
      cause,
    });
  }
}

const SENDS = 4;
const FIRST_PAUSE_MS = 200;

/**
 * The only function that changes a user's object: dry run, journal, patch, check.
 * A 200 proves nothing, since the server ignores or wipes entries silently, so both answers are checked.
 */
export async function writeOwnership(cluster: Cluster, write: Write, record: Recorder): Promise<KubeObject> {
  const settle = await record(await rehearse(cluster, write));
  const { object, readBack } = await send(cluster, write, settle);
  // In an object that was read back, any other difference may be someone else's later write.
  const flaw = readBack && !isWiped(object, write) ? undefined : flawIn(object, write);
  if (flaw) {
    const actual = object.metadata.managedFields ?? [];
    settle('diverged', actual);
    const message = `the dry run passed, but in the real write ${describeFlaw(flaw, object, write)}`;
    throw new DivergedError(message, flaw, actual);
  }
  settle('written');
  return object;
}

/** Dry-runs the write, and resolves to the entries as the server would store them. */
export async function rehearse(cluster: Cluster, write: Write): Promise<ManagedFieldsEntry[]> {
  const answer = await dryRun(cluster, requestFor(write));
  if (answer.outcome === 'unsupported') return write.after;
  if (answer.outcome === 'refused') throw new Error(`the server refuses the write: ${answer.message}`);
  const flaw = flawIn(answer.object, write);
  if (flaw) throw new Error(`not written, because in a dry run ${describeFlaw(flaw, answer.object, write)}`);
  return answer.object.metadata.managedFields ?? [];
}

/** A write whose answer is lost is read back, and sent again only if the object has not changed at all. */
async function send(
  cluster: Cluster,
  write: Write,
  settle: (outcome: Outcome) => void,
): Promise<{ object: KubeObject; readBack: boolean }> {
  let uncertain = false;
  try {
    for (let sends = 1; ; sends++) {
      try {
        return { object: (await cluster.request(requestFor(write))) as KubeObject, readBack: false };
      } catch (error) {
        uncertain ||= !isRequestError(error) || error.mayHaveApplied;
        if (!uncertain) throw error;
        const object = await readObject(cluster, write.type, write.ref).catch(() => {
          throw new UnconfirmedError(error);
        });
        if (object?.metadata.uid !== write.uid) throw new ConflictError();
        if (object.metadata.resourceVersion !== write.resourceVersion) {
          const trace = traceOf(object, write);
          if (trace === 'present') return { object, readBack: true };
          // The object has moved on, so a request that is still on its way can no longer land.
          uncertain = trace === 'unclear';
          throw new ConflictError();
        }
        if (sends === SENDS) throw new UnconfirmedError(error);
        await sleep(FIRST_PAUSE_MS * 2 ** (sends - 1) * (1 + Math.random()));
      }
    }
  } catch (error) {
    settle(uncertain ? 'unknown' : 'unwritten');
    throw error;
  }
}

function requestFor({ type, ref, resourceVersion, after, values }: Write): Request {
  const operations = [setEntries(after), ...(values?.patch ?? [])];
  return conditionalPatch(type, ref, resourceVersion, operations, values?.manager);
}
