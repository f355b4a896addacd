import { UsageError } from '../../errors.js';
import { matchTypes, parseScopeArgs, type ScopeArg } from '../../kube/index.js';
import { groupBy } from '../../model/group.js';
import { groupOf } from '../../model/object/object.js';
import type { Config } from '../../policy/index.js';
import { Session, type Connection } from '../session.js';
import type { Output, Results } from '../ui.js';
import { mayHaveWrittenIn, type RunEntry } from './catalog.js';
import { finderFor, isRunId, noOwnRun, type Finder } from './pick-runs.js';
import { reverses, type PastJournal, type PastRuns, type WrittenObject } from './runs.js';

/** Which earlier writes `undo` or `verify` is about. */
export interface Choosing {
  /** A run's id or its journal. By default this machine's latest run, or with `only` its latest that wrote each object. */
  journal?: string;
  allRuns?: boolean;
  /** Each is `TYPE/NAME`. */
  only: string[];
  namespace?: string;
  config?: Config;
}

export interface PastRun {
  session: Session;
  runs: PastRuns;
  /** The journals that the objects are from. */
  journals: PastJournal[];
  objects: WrittenObject[];
  results: Results;
}

/** Opens the chosen journals, together with the cluster that they were written for. */
export async function withPastRun(
  command: 'undo' | 'verify',
  connection: Connection,
  choosing: Choosing,
  output: Output,
  work: (run: PastRun) => Promise<void>,
): Promise<void> {
  const find = choosing.journal === undefined ? undefined : await finderFor(choosing.journal);
  const malformed = choosing.only.find((word) => !word.includes('/'));
  if (malformed !== undefined)
    throw new UsageError(
      `--only ${malformed} is not of the form TYPE/NAME.`,
      'Write it as in --only deployment/web.',
    );
  const wanted = parseScopeArgs(choosing.only);

  return Session.use(connection, async (session) => {
    const runs = session.runs(choosing.config);
    // `verify` vouches for the runs that it was asked about, so one that it cannot read makes it incomplete.
    const unread = command === 'verify' ? new Set<string>() : undefined;
    const journals = await openChosen(session, runs, find, choosing, unread);
    const [first] = journals;
    if (command === 'undo' && first?.header.command === 'undo') throw await refusalToRedo(first, runs);

    const inScope = journals
      .flatMap((journal) => (command === 'verify' ? withPutBack(journal) : journal.objects))
      .filter(
        ({ result }) =>
          choosing.namespace === undefined ||
          (result.namespace ?? (wanted.length > 0 ? choosing.namespace : '')) === choosing.namespace,
      );
    const found =
      wanted.length > 0
        ? wanted.flatMap((arg) => writesOf(arg, inScope, session, choosing, unread))
        : inScope;
    if (found.length === 0 && choosing.namespace !== undefined && !unread?.size) {
      throw new UsageError(
        `The run wrote nothing in namespace "${choosing.namespace}".`,
        '`fieldmend history` lists the runs.',
      );
    }
    const objects = choosing.allRuns ? acrossRuns(found) : [...new Set(found)];
    const used = journals.filter(
      ({ run }) => journals.length === 1 || found.some((object) => object.run === run),
    );

    const results = output.resultsFor(session.cluster.context);
    for (const { run, torn } of used) {
      results.addRun(run);
      if (torn) results.warn(`The last line of ${run.journal ?? run.id} is torn and was ignored.`);
    }
    for (const message of unread ?? []) results.addGap('journal', message);
    results.warn(...[...session.warnings].filter((warning) => !unread?.has(warning)));
    return work({ session, runs, journals: used, objects, results });
  });
}

/** Latest first. Another machine's run is taken only by name, or by `--all-runs`, which writes nothing. */
async function openChosen(
  session: Session,
  runs: PastRuns,
  find: Finder | undefined,
  { allRuns, only, namespace, journal: named }: Choosing,
  unread: Set<string> | undefined,
): Promise<PastJournal[]> {
  const { catalog } = runs;
  async function open(entries: RunEntry[]): Promise<PastJournal[]> {
    const journals: PastJournal[] = [];
    for await (const journal of runs.each(entries, unread)) journals.push(journal);
    return journals;
  }
  // A file that is wrong, such as another cluster's, is bad input.
  const isFile = named !== undefined && !isRunId(named);
  const openOne = async (entry: RunEntry) => (unread && !isFile ? open([entry]) : [await runs.open(entry)]);
  const all = await catalog.entries();
  const isElsewhere = named !== undefined && !isFile && !all.some(({ id }) => id === named);
  if (unread && catalog.unlisted !== undefined && (allRuns || isElsewhere)) unread.add(catalog.unlisted);
  if (find) return isElsewhere && unread?.size ? [] : openOne(await find(catalog));
  const entries = allRuns
    ? all.filter(({ command }) => command === 'migrate')
    : await catalog.ownMigrations();
  const [latest] = entries;
  if (!latest && unread?.size) return [];
  if (!latest) throw await noOwnRun(catalog, await session.stamp());
  if (!allRuns && only.length === 0) return openOne(latest);
  return open(entries.filter((entry) => namespace === undefined || mayHaveWrittenIn(entry, [namespace, ''])));
}

/** An object that was put back counts as that, whatever the run wrote to it before. */
function withPutBack({ objects, putBack }: PastJournal): WrittenObject[] {
  const uids = new Set(putBack.map(({ history }) => history[0].uid));
  return [...putBack, ...objects.filter(({ history }) => !uids.has(history[0].uid))];
}

/** `objects` come latest run first. */
function writesOf(
  { type, name }: ScopeArg,
  objects: WrittenObject[],
  { discovery }: Session,
  { allRuns, journal }: Choosing,
  unread: ReadonlySet<string> | undefined,
): WrittenObject[] {
  const types = matchTypes(type, discovery.types);
  const matches = objects.filter(
    ({ result }) =>
      result.name === name &&
      types.some(({ group, kind }) => kind === result.kind && group === groupOf(result.apiVersion)),
  );
  const word = `${type}/${name ?? ''}`;
  if (matches.length === 0 && !unread?.size) {
    throw new UsageError(
      `${journal === undefined ? `No run${allRuns ? '' : ' on this machine'} wrote` : `The run ${journal} did not write`} ${word}.`,
      'Check the name, and the namespace given with -n. `fieldmend history` lists the runs.',
    );
  }
  const namespaces = [...new Set(matches.map(({ result }) => result.namespace))];
  if (namespaces.length > 1)
    throw new UsageError(
      `${word} was written in several namespaces: ${namespaces.join(', ')}.`,
      'Choose one with -n.',
    );
  return allRuns ? matches : matches.slice(0, 1);
}

/** One history for each object, of the runs that still stand. */
function acrossRuns(objects: WrittenObject[]): WrittenObject[] {
  return [...groupBy(new Set(objects), ({ history }) => history[0].uid).values()].flatMap((runs) => {
    if (runs[0]?.wasPutBack) return runs[0];
    const standing = runs.filter(({ undone, wasPutBack }) => !undone && !wasPutBack);
    const history = standing.toReversed().flatMap((run) => run.history) as WrittenObject['history'];
    return standing[0] ? { ...standing[0], history } : runs.slice(0, 1);
  });
}

async function refusalToRedo({ run, writes }: PastJournal, runs: PastRuns): Promise<UsageError> {
  const migrations = await runs.entriesNear(writes, 'migrate');
  let hint = '`fieldmend history` lists the migrations.';
  for await (const journal of runs.each(migrations)) {
    if (!journal.writes.some((write) => writes.some((undo) => reverses(undo, write)))) continue;
    const { id, journal: path } = journal.run;
    hint = `The migration that it undid is run ${id}${path === undefined ? '.' : `, with the journal ${path}`}`;
    break;
  }
  return new UsageError(
    `${run.journal ?? `Run ${run.id}`} is the record of an undo, so undoing it would migrate again. Nothing was written.`,
    hint,
  );
}
