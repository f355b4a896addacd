import type { RunHistory, RunReport } from '../../report/index.js';
import { Session, type Connection } from '../session.js';
import { PastRuns } from './runs.js';

/** This cluster's runs, newest first. */
export function history(connection: Connection): Promise<RunHistory> {
  return Session.use(connection, async (session) => {
    const past = new PastRuns(session);
    const runs: RunReport[] = [];
    for (const command of ['migrate', 'undo'] as const) {
      for await (const { path, header, objects, writes, rolledBack } of past.list(command)) {
        const standing = objects.filter(({ undone }) => !undone);
        runs.push({
          journal: path,
          created: header.created,
          command,
          now: writes.some(({ forecast }) => forecast?.now),
          objects: objects.length,
          undone: objects.length > 0 && standing.length === 0,
          undoneObjects: objects.length - standing.length,
          rolledBack,
          openChecks: standing.filter((object) => object.history.some(({ watched }) => watched)).length,
        });
      }
    }
    return {
      context: session.cluster.context,
      runs: runs.sort((a, b) => b.created.localeCompare(a.created)),
      warnings: [...past.warnings],
    };
  });
}
