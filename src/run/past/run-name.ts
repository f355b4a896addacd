import { runIdOf, type Header } from '../../records/index.js';

/** What tells one run from another. */
export interface RunName {
  id: string;
  command: 'migrate' | 'undo';
  invokedAs?: 'fix';
  created: string;
  context: string;
  /** Older releases recorded neither of these two. */
  user?: string;
  scope?: string;
  /** The journal's file, if this machine has it. */
  journal?: string;
  /** The namespace that holds the cluster's copy of the journal, if there is one. */
  storedIn?: string;
}

/** `3f9a1c2e (by alice)` */
export const describeRun = ({ id, user }: RunName): string =>
  user === undefined ? id : `${id} (by ${user})`;

export function runNameOf(
  header: Header,
  whereabouts: Pick<RunName, 'context' | 'journal' | 'storedIn'>,
): RunName {
  const { command, invokedAs, created, user, scope } = header;
  const { context, journal, storedIn } = whereabouts;
  return { id: runIdOf(header), command, invokedAs, created, context, user, scope, journal, storedIn };
}
