import pMap from 'p-map';
import type { Releases } from '../../deployers/index.js';
import { UsageError } from '../../errors.js';
import { apiVersionOf, findType, isRequestError, resolveScope, type Scope } from '../../kube/index.js';
import { memoized } from '../../model/fieldset/memo.js';
import { groupBy } from '../../model/group.js';
import { parseJson } from '../../model/json/text.js';
import { groupOf, type KubeObject } from '../../model/object/object.js';
import { expiredRules } from '../../policy/index.js';
import { isFailing, ReportBuilder, type Report } from '../../report/index.js';
import { listNamed } from '../load/listed.js';
import type { Job } from '../load/subject.js';
import { Session, type Connection } from '../session.js';
import type { Progress } from '../ui.js';
import { checkManifest, type Wanted } from './manifest.js';

/** Says of each manifest what its deployer's apply would do. With none given, it takes the Helm releases in scope. */
export function check(
  connection: Connection,
  job: Job,
  manifests: KubeObject[] | undefined,
  progress: Progress,
): Promise<Report> {
  return Session.use(connection, async (session) => {
    const { context } = session.cluster;
    const builder = new ReportBuilder('check');
    const apps = await session.apps([...job.scope.namespaces, ...(job.app?.split('/').slice(1, 2) ?? [])]);
    const isMember = job.app === undefined ? () => true : apps.members(job.app);
    const wanted = manifests
      ? inNamespaces(session, manifests, job.scope)
      : await inReleases(session, apps.releases, job.scope, builder);
    const verdicts = { passes: 0, new: 0, conflict: 0, refused: 0, stuck: 0 };
    let checked = 0;

    const groups = groupBy(
      wanted,
      ({ manifest, namespace }) => `${manifest.apiVersion} ${manifest.kind} ${namespace}`,
    );
    const lists = memoized((group: Wanted[]) => listAll(session, group));
    const work = [...groups.values()].flatMap((group) => group.map((item) => ({ item, group })));
    async function checkOne({ item, group }: (typeof work)[number]): Promise<void> {
      const report = await checkManifest(session, job, item, await lists(group), isMember);
      progress(`Checking ${context}: ${++checked} of ${wanted.length}`);
      if (!report) return;
      const { apply } = report;
      if (apply) verdicts[apply.verdict]++;
      builder.add(
        report,
        job.all === true ||
          !apply ||
          isFailing(apply) ||
          apply.held !== undefined ||
          report.warnings !== undefined,
      );
    }
    await pMap(work, checkOne, { concurrency: connection.concurrency });

    builder.contexts.push(context);
    builder.expired = expiredRules(job.policy.config);
    for (const warning of [...(job.source?.warnings ?? []), ...apps.releases.warnings])
      builder.warnings.add(warning);
    return { ...builder.build(true), verdicts };
  });
}

function inNamespaces({ cluster }: Session, manifests: KubeObject[], { namespaces }: Scope): Wanted[] {
  if (namespaces.length > 1) {
    throw new UsageError('With manifests, -n only fills in the namespaces that they lack.', 'Give it once.');
  }
  return manifests.map((manifest) => ({
    manifest,
    namespace: manifest.metadata.namespace ?? namespaces[0] ?? cluster.namespace,
  }));
}

async function inReleases(
  { cluster, discovery }: Session,
  releases: Releases,
  scope: Scope,
  builder: ReportBuilder,
): Promise<Wanted[]> {
  const { reads } = await resolveScope(cluster, discovery, { ...scope, args: ['secrets'] });
  const lists = reads.map(({ namespace }) =>
    releases.namesIn(namespace).catch((error: unknown) => {
      if (!isRequestError(error)) throw error;
      builder.errors.push({ context: cluster.context, resource: 'Helm releases', message: error.message });
      return [];
    }),
  );
  const names = (await Promise.all(lists)).flat();
  if (names.length + builder.errors.length === 0) {
    builder.warnings.add(
      "There is no Helm release in scope. To check another deployer's objects, name its rendered manifests.",
    );
  }
  await Promise.all(names.map(async (name) => releases.read(name)));
  return names.flatMap((release) => {
    const { failed, deployed } = releases.get(release) ?? {};
    const revision = failed ?? deployed;
    return [...(revision?.manifests.values() ?? [])].map((text) => {
      const { apiVersion, kind, metadata } = parseJson(text) as KubeObject;
      const manifest = { apiVersion, kind, metadata: { name: metadata.name } };
      return { manifest, namespace: metadata.namespace ?? revision?.namespace ?? '', release };
    });
  });
}

/** The wanted objects by name. Undefined where each is to be read by itself. */
async function listAll(
  { cluster, discovery }: Session,
  group: Wanted[],
): Promise<Map<string, KubeObject> | undefined> {
  const [first] = group;
  const type = first && findType(discovery, groupOf(first.manifest.apiVersion), first.manifest.kind);
  if (!type || apiVersionOf(type) !== first.manifest.apiVersion) return undefined;
  return listNamed(
    cluster,
    type,
    first.namespace,
    new Set(group.map(({ manifest }) => manifest.metadata.name)),
  );
}
