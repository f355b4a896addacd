import { UsageError } from '../../errors.js';
import { objectKey } from '../../model/object/object.js';
import { describeCluster, isSameCluster, latestJournal, type ClusterStamp } from '../../records/index.js';
import { readJournal, type PastWrite } from '../../records/journal/read.js';
import { ReportBuilder, type ObjectReport, type Report } from '../../report/index.js';
import { Session, type Connection } from '../session.js';

type History = [PastWrite, ...PastWrite[]];

export interface PastRun {
  session: Session;
  stamp: ClusterStamp;
  /** Each object that was written, with a report on it that only needs its status. */
  objects: { history: History; report: ObjectReport }[];
  /** Starts a report on the run. */
  newReport: () => ReportBuilder;
}

/** Opens a journal, by default the cluster's latest, together with the cluster that it was written for. */
export async function withPastRun(
  command: 'undo' | 'verify',
  connection: Connection,
  path: string | undefined,
  work: (run: PastRun) => Promise<Report>,
): Promise<Report> {
  const named = path === undefined ? undefined : await readJournal(path);
  return Session.use(connection, async (session) => {
    const stamp = await session.stamp();
    const journal = named ?? (await readJournal(await latestJournal(stamp)));
    if (!isSameCluster(journal.header.cluster, stamp)) {
      throw new UsageError(
        `The journal ${journal.path} was written for another cluster: ${describeCluster(journal.header.cluster)}, not ${describeCluster(stamp)}.`,
        'Choose that cluster with --context. Nothing was written.',
      );
    }

    const histories = new Map<string, History>();
    for (const write of journal.writes) {
      const key = `${objectKey(write)} ${write.uid}`;
      histories.set(key, [...(histories.get(key) ?? []), write] as History);
    }
    const objects = [...histories.values()].map((history) => {
      const [{ apiVersion, kind, namespace, name, target }] = history;
      const identity = { context: stamp.context, apiVersion, kind, namespace, name, target };
      return { history, report: { ...identity, status: 'clean' as const, staleManagers: [], fields: [] } };
    });
    function newReport(): ReportBuilder {
      const builder = new ReportBuilder(command);
      builder.contexts.push(stamp.context);
      builder.journals.push(journal.path);
      if (journal.torn) builder.warnings.add(`The last line of ${journal.path} is torn and was ignored.`);
      return builder;
    }
    return work({ session, stamp, objects, newReport });
  });
}
