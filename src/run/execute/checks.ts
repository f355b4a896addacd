import { setTimeout as sleep } from 'node:timers/promises';
import pMap from 'p-map';
import { configReadBy, namePaths } from '../../forecast/index.js';
import { orUndefined } from '../../kube/index.js';
import { getOrAdd } from '../../model/memo.js';
import { lastAppliedManifest } from '../../model/object/last-applied.js';
import { nameOfObject } from '../../model/object/names.js';
import type { KubeObject } from '../../model/object/object.js';
import { Obstacle } from '../attempts.js';
import { findRecorded, promisedBy } from '../past/recorded.js';
import { declaredButDeleted } from '../past/redeclared.js';
import { failed, type ObjectResult } from '../result.js';
import type { Writing } from './batch.js';
import { isConfigDeletion, isReadBy, putBack, type Deletion } from './put-back.js';
import { brokenPodsAdvice, watch } from './watch.js';

/** How long a client-side apply may take from reading an object to patching it. */
const APPLY_GRACE_MS = 1000;

const ADD_TO_MANIFESTS = 'Add what it needs to your manifests, and run the command again for the rest.';

/** The checks that follow one run's deletions in one cluster, and the putting back of those that fail. */
export class Checks {
  private readonly configDeletions: Deletion[] = [];
  private readonly puttingBack = new Map<Deletion, Promise<ObjectResult>>();
  private readonly mayHaveRaced: { deletion: Deletion; at: number }[] = [];

  constructor(
    private readonly writing: Writing,
    private readonly waitMs: number,
  ) {}

  /** Remembers a deletion, in case a workload turns out to need what it deleted. */
  note(deletion: Deletion): void {
    if (isConfigDeletion(deletion.write)) this.configDeletions.push(deletion);
  }

  /** Remembers a deletion from an object whose deployer keeps its manifest in the last-applied annotation. */
  noteClientSide(deletion: Deletion): void {
    this.mayHaveRaced.push({ deletion, at: performance.now() });
  }

  /**
   * Waits for the object to be healthy again. If it is not, puts back its values and those of the ConfigMaps that it
   * reads. Resolves to its result if it failed. An interrupt leaves the check open in the journal.
   */
  async checkHealth(deletion: Deletion): Promise<ObjectResult | undefined> {
    const { session, ui } = this.writing;
    const { journal, write, result } = deletion;
    const watched = await watch(session, ui, write, this.waitMs);
    if (watched.result === 'healthy') await journal.checked(write.id);
    if (watched.result === 'overtaken') {
      await journal.checked(write.id, watched.reason);
      return failed(
        result,
        new Obstacle(watched.reason, 'Find out who did that. `fieldmend history` lists the runs.'),
      );
    }
    if (watched.result !== 'unhealthy') return undefined;

    // The ConfigMaps go first, so that the pods which the workload's old template brings find their keys.
    await this.putBackConfigOf(deletion, watched.live);
    const hint = [ADD_TO_MANIFESTS, await brokenPodsAdvice(session, watched.live)].filter(Boolean).join(' ');
    const problem = `it was not healthy after the deletion: ${watched.reason}`;
    const failure = await putBack(session, deletion, problem, hint);
    // The old template may read more than the pruned one did.
    const restored = await orUndefined(findRecorded(session, write));
    await this.putBackConfigOf(deletion, restored?.gone === undefined ? restored?.live : undefined);
    return failure;
  }

  /** Puts back the deletions that have crossed a client-side apply, and resolves to their results. */
  async checkRaces(): Promise<ObjectResult[]> {
    const { session } = this.writing;
    async function check({ deletion, at }: { deletion: Deletion; at: number }): Promise<ObjectResult[]> {
      await sleep(Math.max(at + APPLY_GRACE_MS - performance.now(), 0));
      // If it cannot be read now, `verify` looks for the same thing.
      const found = await orUndefined(findRecorded(session, deletion.write));
      if (!found || found.gone) return [];
      const promised = promisedBy([deletion.write]);
      const paths = declaredButDeleted(lastAppliedManifest(found.live), found.live, promised);
      if (paths.length === 0) return [];
      const problem = `its deployer declared ${namePaths(paths)} again while that was being deleted`;
      const hint = 'Run the command again with --dry-run to see what is left over now.';
      return [await putBack(session, deletion, problem, hint)];
    }
    const { concurrency } = session.connection;
    return (await pMap(this.mayHaveRaced.splice(0), check, { concurrency })).flat();
  }

  private async putBackConfigOf(workload: Deletion, live: KubeObject | undefined): Promise<void> {
    const sources = live ? configReadBy(live) : new Set<string>();
    const read = this.configDeletions.filter(({ write }) => isReadBy(write, workload.write, sources));
    for (const deletion of read.reverse()) {
      // Several workloads of a wave may read one ConfigMap.
      await getOrAdd(this.puttingBack, deletion, () =>
        this.putBackConfig(deletion, nameOfObject(workload.write)),
      );
    }
  }

  private async putBackConfig(deletion: Deletion, reader: string): Promise<ObjectResult> {
    const { session, results, ui } = this.writing;
    ui.tell(`  ${reader} reads ${nameOfObject(deletion.write)}. Putting its values back too.`);
    const problem = `${reader} reads it, and was not healthy after the deletion`;
    const result = await putBack(session, deletion, problem, ADD_TO_MANIFESTS);
    results.replace(result, false);
    return result;
  }
}
