import { hostname } from 'node:os';
import { userName } from '../../kube/read/user.js';
import { openJournal, type Header, type Journal } from '../../records/index.js';
import { findUnfinished, type Unfinished } from './open-checks.js';
import type { Session } from '../session.js';
import type { Ui } from '../ui.js';
import type { RunScope } from '../load/run-scope.js';

export interface Beginning {
  /** The file that the user named for the journal. */
  path?: string;
  dryRun: boolean;
  /** The run may delete now and checks health, and so also finishes the checks that dead runs have left open. */
  finishesChecks: boolean;
}

/**
 * What a migration needs before it plans: its journal, unless it is a dry run, and other runs' open health checks.
 * Writes nothing.
 */
export async function beginRun(
  session: Session,
  runScope: RunScope,
  { path, dryRun, finishesChecks }: Beginning,
  ui: Ui,
): Promise<{ journal?: Journal; unfinished: Unfinished }> {
  // This can wait for another run to end, so it comes before the journal is read.
  const unfinished = finishesChecks
    ? await findUnfinished(session, runScope, path, ui)
    : { dead: [], alive: [] };
  if (!dryRun) return { unfinished, journal: await journalFor(session, 'migrate', runScope, path) };
  return { unfinished };
}

export async function journalFor(
  session: Session,
  command: Header['command'],
  { description, config, invokedAs }: Pick<RunScope, 'description' | 'config' | 'invokedAs'>,
  path: string | undefined,
): Promise<Journal> {
  const [cluster, name] = await Promise.all([session.stamp(), userName(session.cluster)]);
  const user =
    name ?? session.connection.as ?? `${process.env.USER ?? process.env.USERNAME ?? 'someone'}@${hostname()}`;
  return openJournal(
    { command, cluster, user, scope: description, invokedAs },
    path,
    session.runs(config).catalog.store,
  );
}
