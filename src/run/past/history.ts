import type { Config } from '../../policy/index.js';
import { Session, type Connection } from '../session.js';
import { seemsAlive } from './liveness.js';
import type { RunName } from './run-name.js';

export interface RunSummary extends RunName {
  /** It has shown a sign of life within the last 30 seconds. */
  running: boolean;
  /** It deleted leftovers itself. */
  now: boolean;
  objects: number;
  /** Whether all of its objects have been undone, and how many have. */
  undone: boolean;
  undoneObjects: number;
  /** Objects that failed after the write and were put back. They are not among `objects`. */
  rolledBack: number;
  /** Health checks that have not ended, because the run is still going or was interrupted. */
  openChecks: number;
}

export interface RunHistory {
  context: string;
  runs: RunSummary[];
  warnings: string[];
}

/** This cluster's runs, newest first. */
export function history(connection: Connection, config?: Config): Promise<RunHistory> {
  return Session.use(connection, async (session) => {
    const past = session.runs(config);
    const runs: RunSummary[] = [];
    for await (const { entry, run, objects, writes, rolledBack } of past.each(await past.catalog.entries())) {
      const standing = objects.filter(({ undone }) => !undone);
      runs.push({
        ...run,
        running: await seemsAlive(entry),
        now: [...writes, ...rolledBack].some(({ forecast }) => forecast?.now),
        objects: objects.length,
        undone: objects.length > 0 && standing.length === 0,
        undoneObjects: objects.length - standing.length,
        rolledBack: rolledBack.length,
        openChecks: standing.filter((object) => object.history.some(({ watched }) => watched)).length,
      });
    }
    if (past.catalog.unlisted !== undefined) session.warnings.add(past.catalog.unlisted);
    return {
      context: session.cluster.context,
      runs: runs.sort((a, b) => b.created.localeCompare(a.created)),
      warnings: [...session.warnings],
    };
  });
}
