import type { Config } from '../../policy/index.js';
import type { RunHistory, RunReport } from '../../report/index.js';
import { Session, type Connection } from '../session.js';
import { seemsAlive } from './liveness.js';

/** This cluster's runs, newest first. */
export function history(connection: Connection, config?: Config): Promise<RunHistory> {
  return Session.use(connection, async (session) => {
    const past = session.runs(config);
    const runs: RunReport[] = [];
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
