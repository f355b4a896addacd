import { UsageError } from '../../errors.js';
import { apiVersionOf, isRequestError, resolveScope } from '../../kube/index.js';
import type { Explanation } from '../../report/index.js';
import { ObjectGone } from '../attempts.js';
import { load } from '../load/load.js';
import { Session, type Connection } from '../session.js';
import { explain, scopeOfQuestion, type Question } from './explain.js';

export function explainLive(connection: Connection, question: Question): Promise<Explanation> {
  const scope = scopeOfQuestion(question);
  const word = question.object;
  return Session.use(connection, async (session) => {
    const { cluster } = session;
    const { reads, gaps } = await resolveScope(cluster, session.discovery, scope);
    const [read, ...others] = reads;
    if (read?.name === undefined || others.length > 0) {
      throw new UsageError(
        `"${word}" does not name one readable type${gaps[0] ? `: ${gaps[0].message}` : ''}.`,
        '`kubectl api-resources` lists the types.',
      );
    }
    const { type, namespace, name } = read;
    const where = namespace === undefined ? '' : ` in namespace "${namespace}"`;
    const ref = { apiVersion: apiVersionOf(type), kind: type.kind, namespace, name };
    const subject = await load(session, type, ref, question).catch((error: unknown) => {
      if (isRequestError(error))
        throw new UsageError(
          `Cannot read ${word}${where}: ${error.message}`,
          'explain needs the right to get the object.',
        );
      if (!(error instanceof ObjectGone)) throw error;
      throw new UsageError(
        `Context "${cluster.context}" has no ${word}${where}.`,
        'Check the name, and the namespace given with -n.',
      );
    });
    return explain(question, subject, subject.live, session.dryRuns(type, subject.live));
  });
}
