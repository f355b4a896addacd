import { UsageError } from '../../errors.js';
import { apiVersionOf, isRequestError, resolveScope } from '../../kube/index.js';
import { ObjectGone } from '../attempts.js';
import { inspectOnce, type Inspected } from '../pipeline.js';
import { Session, type Connection } from '../session.js';
import { explain, scopeOfQuestion, type Question } from './explain.js';
import type { Explained } from './explanation.js';

export function explainLive(connection: Connection, question: Question): Promise<Explained> {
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
    const work = (inspection: Inspected) =>
      explain(question, inspection.subject, inspection.subject.live, inspection);
    return inspectOnce(session, { type, result: ref }, { instructions: question, work }).catch(
      (error: unknown) => {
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
      },
    );
  });
}
