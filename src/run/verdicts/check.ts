import pMap from 'p-map';
import { manifestsIn, type Releases, type Stated } from '../../deployers/index.js';
import { UsageError } from '../../errors.js';
import { apiVersionOf, findType, isRequestError, resolveScope, type Scope } from '../../kube/index.js';
import { memoized } from '../../model/fieldset/memo.js';
import { groupBy } from '../../model/group.js';
import { listAt, textAt } from '../../model/json/lenient.js';
import { groupOf, type KubeObject } from '../../model/object/object.js';
import { expiredRules } from '../../policy/index.js';
import { isFailing, ReportBuilder, type ObjectReport, type Report } from '../../report/index.js';
import { appMembers, appsFor } from '../load/app-members.js';
import { listNamed } from '../load/listed.js';
import { withPlacedSource } from '../load/placed-source.js';
import type { Job } from '../load/subject.js';
import { Session, type Connection } from '../session.js';
import { progressBar, type Progress } from '../ui.js';
import { checkAbsent, checkManifest, type Input, type Checkable } from './manifest.js';

/** Says of each manifest what its deployer's apply would do. With no source, it takes the Helm releases in scope. */
export function check(connection: Connection, given: Job, progress: Progress): Promise<Report> {
  return Session.use(connection, async (session) => {
    const { context } = session.cluster;
    const builder = new ReportBuilder('check');
    const apps = await appsFor(session, given);
    const job = await withPlacedSource(session, given);
    const manifests = job.source?.manifests;
    const wanted = manifests
      ? inNamespaces(session, manifests, job.scope)
      : await inReleases(session, apps.releases, job.scope, builder);

    const verdicts = { passes: 0, new: 0, conflict: 0, refused: 0, stuck: 0 };
    let checked = 0;
    function add(report: ObjectReport | undefined): void {
      progress(`Checking ${context} ${progressBar(++checked, wanted.length)}`);
      if (!report) return;
      const { apply, warnings } = report;
      if (apply) verdicts[apply.verdict]++;
      const hasFinding = !apply || isFailing(apply) || apply.held !== undefined || warnings !== undefined;
      builder.add(report, job.all === true || hasFinding);
    }

    const deployers = new Map<string, Stated>();
    const input: Input = {
      isMember: await appMembers(apps, job.app),
      defines: definedBy(manifests ?? []),
      onLoaded({ deployer: { manager, clientSide } }) {
        if (manager !== undefined)
          deployers.set(`${manager} ${!clientSide}`, { manager, serverSide: !clientSide });
      },
    };
    const groups = groupBy(
      wanted,
      ({ manifest, namespace }) => `${manifest.apiVersion} ${manifest.kind} ${namespace}`,
    );
    const lists = memoized((group: Checkable[]) => listAll(session, group));
    const work = [...groups.values()].flatMap((group) => group.map((item) => ({ item, group })));
    const absent: Checkable[] = [];
    const { concurrency } = connection;
    await pMap(
      work,
      async ({ item, group }) => {
        const report = await checkManifest(session, job, item, await lists(group), input);
        if (report === 'absent') absent.push(item);
        else add(report);
      },
      { concurrency },
    );

    // A new object has no evidence of its own. If all the others have one deployer, that will create it.
    const [usual, second] = deployers.values();
    const isStated = job.stated !== undefined || job.policy.to !== undefined;
    const creation = isStated || second ? job : { ...job, stated: usual };
    await pMap(absent, async (item) => add(await checkAbsent(session, creation, item)), { concurrency });

    builder.contexts.push(context);
    builder.expired = expiredRules(job.policy.config);
    for (const warning of [...(job.source?.warnings ?? []), ...apps.releases.warnings])
      builder.warnings.add(warning);
    return { ...builder.build(true), verdicts };
  });
}

function definedBy(manifests: KubeObject[]): Input['defines'] {
  const types = manifests
    .filter(({ kind }) => kind === 'CustomResourceDefinition')
    .flatMap(({ spec }) =>
      listAt(spec, 'versions').map((version) =>
        [textAt(spec, 'group'), textAt(version, 'name'), textAt(spec, 'names', 'kind')].join('/'),
      ),
    );
  return ({ apiVersion, kind }) => types.includes(`${apiVersion}/${kind}`);
}

function inNamespaces({ cluster }: Session, manifests: KubeObject[], { namespaces }: Scope): Checkable[] {
  if (namespaces.length > 1) {
    throw new UsageError('With manifests, -n only fills in the namespaces that they lack.', 'Give it once.');
  }
  return manifests.map((manifest) => ({
    manifest,
    namespace: manifest.metadata.namespace || (namespaces[0] ?? cluster.namespace),
  }));
}

async function inReleases(
  { cluster, discovery }: Session,
  releases: Releases,
  scope: Scope,
  builder: ReportBuilder,
): Promise<Checkable[]> {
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
    if (!releases.get(release)) {
      const resource = `the Helm release ${release.namespace}/${release.name}`;
      builder.errors.push({ context: cluster.context, resource, message: 'its record could not be read' });
    }
    const { failed, deployed, superseded } = releases.get(release) ?? {};
    const revision = failed ?? deployed ?? superseded;
    return (revision ? manifestsIn(revision) : []).map(({ apiVersion, kind, metadata }) => {
      const manifest = { apiVersion, kind, metadata: { name: metadata.name } };
      return { manifest, namespace: metadata.namespace || (revision?.namespace ?? ''), release };
    });
  });
}

/** The wanted objects by name. Undefined where each is to be read by itself. */
async function listAll(
  { cluster, discovery }: Session,
  group: Checkable[],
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
