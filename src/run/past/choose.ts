import { UsageError } from '../../errors.js';
import { matchTypes, parseScopeArgs, type ScopeArg } from '../../kube/index.js';
import { groupBy } from '../../model/group.js';
import { groupOf } from '../../model/object/object.js';
import { describeCluster, isSameCluster, latestJournal, type ClusterStamp } from '../../records/index.js';
import type { JournalContents } from '../../records/journal/read.js';
import { ReportBuilder, type Report } from '../../report/index.js';
import { Session, type Connection } from '../session.js';
import { openJournal, PastRuns, reverses, type PastJournal, type WrittenObject } from './runs.js';

/** Which earlier writes `undo` or `verify` is about. */
export interface Choosing {
  /** By default the cluster's latest, or with `only` the latest that wrote each object. */
  journal?: string;
  allRuns?: boolean;
  /** Each is `TYPE/NAME`. */
  only: string[];
  namespace?: string;
}

export interface PastRun {
  session: Session;
  stamp: ClusterStamp;
  runs: PastRuns;
  objects: WrittenObject[];
  /** Starts a report on the run. */
  newReport: () => ReportBuilder;
}

/** Opens the chosen journals, together with the cluster that they were written for. */
export async function withPastRun(
  command: 'undo' | 'verify',
  connection: Connection,
  choosing: Choosing,
  work: (run: PastRun) => Promise<Report>,
): Promise<Report> {
  const named = choosing.journal === undefined ? undefined : await openJournal(choosing.journal);
  const malformed = choosing.only.find((word) => !word.includes('/'));
  if (malformed !== undefined)
    throw new UsageError(
      `--only ${malformed} is not of the form TYPE/NAME.`,
      'Write it as in --only deployment/web.',
    );
  const wanted = parseScopeArgs(choosing.only);

  return Session.use(connection, async (session) => {
    const stamp = await session.stamp();
    const runs = new PastRuns(session);
    const journals: PastJournal[] = [];
    const latest = named ? undefined : await latestJournal(stamp);
    if (latest && (choosing.allRuns || wanted.length > 0))
      for await (const journal of runs.list('migrate')) journals.push(journal);
    else
      journals.push(
        await runs.withObjects(requireCluster(named ?? (await openJournal(latest ?? '')), stamp)),
      );
    if (command === 'undo' && named?.header.command === 'undo') throw await refusalToRedo(named, runs);

    const inScope = journals
      .flatMap(({ objects }) => objects)
      .filter(
        ({ report }) =>
          choosing.namespace === undefined ||
          (report.namespace ?? (wanted.length > 0 ? choosing.namespace : '')) === choosing.namespace,
      );
    const found =
      wanted.length > 0 ? wanted.flatMap((arg) => writesOf(arg, inScope, session, choosing)) : inScope;
    if (found.length === 0 && choosing.namespace !== undefined) {
      throw new UsageError(
        `The run wrote nothing in namespace "${choosing.namespace}".`,
        '`fieldmend history` lists the runs.',
      );
    }
    const objects = choosing.allRuns ? acrossRuns(found) : [...new Set(found)];
    const used = journals.filter(
      ({ path }) => journals.length === 1 || found.some((object) => object.path === path),
    );

    function newReport(): ReportBuilder {
      const builder = new ReportBuilder(command);
      builder.contexts.push(stamp.context);
      for (const { path, torn } of used) {
        builder.journals.push(path);
        if (torn) builder.warnings.add(`The last line of ${path} is torn and was ignored.`);
      }
      if (journals.length > 1) for (const warning of runs.warnings) builder.warnings.add(warning);
      return builder;
    }
    return work({ session, stamp, runs, objects, newReport });
  });
}

function requireCluster(journal: JournalContents, stamp: ClusterStamp): JournalContents {
  if (isSameCluster(journal.header.cluster, stamp)) return journal;
  throw new UsageError(
    `The journal ${journal.path} was written for another cluster: ${describeCluster(journal.header.cluster)}, not ${describeCluster(stamp)}.`,
    'Choose that cluster with --context. Nothing was written.',
  );
}

/** `objects` come latest run first. */
function writesOf(
  { type, name }: ScopeArg,
  objects: WrittenObject[],
  { discovery }: Session,
  { allRuns, journal }: Choosing,
): WrittenObject[] {
  const types = matchTypes(type, discovery.types);
  const matches = objects.filter(
    ({ report }) =>
      report.name === name &&
      types.some(({ group, kind }) => kind === report.kind && group === groupOf(report.apiVersion)),
  );
  const word = `${type}/${name ?? ''}`;
  if (matches.length === 0) {
    throw new UsageError(
      `${journal === undefined ? 'No run on this cluster wrote' : `The journal ${journal} does not have`} ${word}.`,
      'Check the name, and the namespace given with -n. `fieldmend history` lists the runs.',
    );
  }
  const namespaces = [...new Set(matches.map(({ report }) => report.namespace))];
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
    const standing = runs.filter(({ undone }) => !undone);
    const history = standing.toReversed().flatMap((run) => run.history) as WrittenObject['history'];
    return standing[0] ? { ...standing[0], history } : runs.slice(0, 1);
  });
}

async function refusalToRedo({ path, writes }: JournalContents, runs: PastRuns): Promise<UsageError> {
  let hint = '`fieldmend history` lists the migrations, with their journals.';
  for await (const journal of runs.list('migrate')) {
    if (!journal.writes.some((write) => writes.some((undo) => reverses(undo, write)))) continue;
    hint = `The migration's own journal is ${journal.path}`;
    break;
  }
  return new UsageError(
    `${path} is the record of an undo, so undoing it would migrate again. Nothing was written.`,
    hint,
  );
}
