import pMap from 'p-map';
import { manifestsIn, type Releases, type Stated } from '../../deployers/index.js';
import { UsageError } from '../../errors.js';
import { isRequestError, resolveScope, type Scope } from '../../kube/index.js';
import { listAt, textAt } from '../../model/json/value.js';
import type { KubeObject } from '../../model/object/object.js';
import { expiredRules } from '../../policy/index.js';
import { visitCluster } from '../fleet.js';
import { appMembers, appsFor } from '../load/app-members.js';
import type { Listed } from '../load/listed.js';
import { withPlacedSource } from '../load/placed-source.js';
import type { Job } from '../load/subject.js';
import { eachCandidate } from '../pipeline.js';
import type { ObjectResult } from '../result.js';
import type { Connection, Session } from '../session.js';
import type { Output, Results } from '../ui.js';
import { ABSENT, candidateFor, checkManifest, type Checkable, type Input, type Placed } from './manifest.js';
import { checkNewObject } from './new-object.js';

/** Says of each manifest what its deployer's apply would do. With no source, it takes the Helm releases in scope. */
export function check(connection: Connection, given: Job, output: Output): Promise<void> {
  return visitCluster(connection, output, async (session, results) => {
    const apps = await appsFor(session, given);
    const job = await withPlacedSource(session, given);
    const manifests = job.source?.manifests;
    const placed = manifests
      ? inNamespaces(session, manifests, job.scope)
      : await inReleases(session, apps.releases, job.scope, results);

    const deployers = new Map<string, Stated>();
    const input: Input = {
      isMember: await appMembers(apps, job.app),
      defines: definedBy(manifests ?? []),
      onLoaded({ deployer: { manager, clientSide } }) {
        if (manager !== undefined)
          deployers.set(`${manager} ${!clientSide}`, { manager, serverSide: !clientSide });
      },
    };
    const candidates = placed.map((each) => candidateFor(session, each));
    const absent: ObjectResult[] = [];
    const visit = (candidate: Checkable, listed: Listed) =>
      checkManifest(session, job, candidate, listed, input);
    const options = { progress: output.progress, verb: 'Checking', lists: 'by-namespace' } as const;
    for await (const result of eachCandidate(session, candidates, visit, options)) {
      if (result?.apply === ABSENT) absent.push(result);
      else if (result) results.add(result);
    }

    // A new object has no evidence of its own. If all the others have one deployer, that will create it.
    const [usual, second] = deployers.values();
    const isStated = job.stated !== undefined || job.policy.to !== undefined;
    const creation = isStated || second ? job : { ...job, stated: usual };
    const addNew = async (result: ObjectResult) =>
      results.add(await checkNewObject(session, result, creation));
    await pMap(absent, addNew, { concurrency: connection.concurrency });

    results.expired = expiredRules(job.policy.config);
    results.warn(...(job.source?.warnings ?? []), ...apps.releases.warnings);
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

function inNamespaces({ cluster }: Session, manifests: KubeObject[], { namespaces }: Scope): Placed[] {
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
  results: Results,
): Promise<Placed[]> {
  const { reads } = await resolveScope(cluster, discovery, { ...scope, args: ['secrets'] });
  const lists = reads.map(({ namespace }) =>
    releases.namesIn(namespace).catch((error: unknown) => {
      if (!isRequestError(error)) throw error;
      results.addGap('Helm releases', error.message);
      return [];
    }),
  );
  const names = (await Promise.all(lists)).flat();
  if (names.length === 0 && !results.isIncomplete) {
    results.warn(
      "There is no Helm release in scope. To check another deployer's objects, name its rendered manifests.",
    );
  }
  await Promise.all(names.map(async (name) => releases.read(name)));
  return names.flatMap((release) => {
    if (!releases.get(release)) {
      const resource = `the Helm release ${release.namespace}/${release.name}`;
      results.addGap(resource, 'its record could not be read');
    }
    const { failed, deployed, superseded } = releases.get(release) ?? {};
    const revision = failed ?? deployed ?? superseded;
    return (revision ? manifestsIn(revision) : []).map(({ apiVersion, kind, metadata }) => {
      const manifest = { apiVersion, kind, metadata: { name: metadata.name } };
      return { manifest, namespace: metadata.namespace || (revision?.namespace ?? ''), release };
    });
  });
}
