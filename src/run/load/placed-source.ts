import type { HomesOf } from '../../input/index.js';
import { orUndefined } from '../../kube/index.js';
import { groupBy } from '../../model/group.js';
import { objectKey, refOf } from '../../model/object/object.js';
import type { Session } from '../session.js';
import { appMembers, appsFor } from './app-members.js';
import { objectsOfRelease } from './declared-objects.js';
import type { Job } from './subject.js';

/** Across all namespaces, a manifest that names none belongs where its app or Helm release deploys to. */
export async function withPlacedSource(session: Session, job: Job): Promise<Job> {
  if (!job.scope.allNamespaces || !job.source?.placed) return job;
  return { ...job, source: await job.source.placed(() => findHomes(session, job)) };
}

async function findHomes(session: Session, job: Job): Promise<HomesOf> {
  const apps = await appsFor(session, job);
  const isMember = await appMembers(apps, job);
  const releases = (await orUndefined(apps.releases.namesIn())) ?? [];
  await Promise.all(releases.map(async (release) => apps.releases.read(release)));
  const released = groupBy(
    releases.flatMap((release) => objectsOfRelease(release, apps, session.discovery)),
    ({ ref }) => objectKey({ ...ref, namespace: '' }),
  );

  return (manifest) => {
    const at = (namespace: string) => ({ ...manifest, metadata: { ...manifest.metadata, namespace } });
    const ofApps = apps.destinations.filter((namespace) =>
      apps.appsListing(at(namespace)).some(({ destination }) => destination === namespace),
    );
    const ofReleases = released.get(objectKey(refOf(manifest)))?.flatMap(({ ref }) => ref.namespace ?? []);
    return [...new Set([...ofApps, ...(ofReleases ?? [])])].filter((namespace) => isMember(at(namespace)));
  };
}
