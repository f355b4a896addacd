import { messageOf, UsageError } from '../../errors.js';
import { findDefaults } from '../../forecast/index.js';
import {
  apiVersionOf,
  isRequestError,
  readObject,
  resolveScope,
  ServerDryRuns,
  type Scope,
} from '../../kube/index.js';
import { planObject } from '../../plan/index.js';
import { describePlan } from '../../report/index.js';
import { appraise } from '../assess/assess.js';
import { circumstancesOf } from '../load/survey.js';
import { Session, type Connection } from '../session.js';
import {
  explain,
  presumedOrphans,
  scopeOfQuestion,
  treeOf,
  type Explanation,
  type Question,
} from './explain.js';

/** Reads the object. With a path it also sends dry runs, and does without them where they are refused. */
export function explainLive(connection: Connection, question: Question): Promise<Explanation> {
  const scope = scopeOfQuestion(question);
  return Session.use(connection, async (session) => {
    const { object, type, facts, surroundings } = await readLive(session, scope, question);
    const runs = new ServerDryRuns(session.cluster, type, object);
    const warnings: string[] = [];
    const unlessRefused = <T>(asking: Promise<T>): Promise<T | undefined> =>
      asking.catch((error: unknown) => {
        warnings.push(`The server could not check this answer by a dry run: ${messageOf(error)}`);
        return undefined;
      });

    const plan = planObject(object, question.policy, facts);
    const report = describePlan(object, plan, { context: session.cluster.context, ...surroundings });
    return explain(question, report, warnings, {
      object,
      tree: treeOf(object, plan, question.policy),
      shape: question.path === undefined ? undefined : await unlessRefused(runs.shape()),
      simulate: async (policy, orphan) => {
        const appraised = await unlessRefused(appraise(runs, policy, facts));
        warnings.push(...(appraised?.warnings ?? []));
        const orphans = presumedOrphans(policy, orphan);
        return appraised ?? { plan: planObject(object, policy, { ...facts, orphans }) };
      },
      isDefault: async (path) => (await unlessRefused(findDefaults(runs, [path])))?.length === 1,
    });
  });
}

/** At the version that the target applies, as `migrate` reads it. */
async function readLive(session: Session, scope: Scope, { object: word, policy }: Question) {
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
  const readAt = async (apiVersion: string) => {
    const object = await readObject(cluster, type, { apiVersion, kind: type.kind, namespace, name }).catch(
      (error: unknown) => {
        if (!isRequestError(error)) throw error;
        throw new UsageError(
          `Cannot read ${word}${where}: ${error.message}`,
          'explain needs the right to get the object.',
        );
      },
    );
    if (object) return object;
    throw new UsageError(
      `Context "${cluster.context}" has no ${word}${where}.`,
      'Check the name, and the namespace given with -n.',
    );
  };

  const [first, versions, apps] = await Promise.all([
    readAt(apiVersionOf(type)),
    session.versions.complete(type),
    session.apps(),
  ]);
  const { apiVersion } = planObject(first, policy, { versions });
  const object = apiVersion === first.apiVersion ? first : await readAt(apiVersion);
  const { facts, surroundings } = circumstancesOf(object, { policy }, apps, { versions });
  return { object, type, facts: { ...facts, whole: true }, surroundings };
}
