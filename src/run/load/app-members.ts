import type { Apps, ReleaseName } from '../../deployers/index.js';
import { UsageError } from '../../errors.js';
import { refOf, type KubeObject } from '../../model/object/object.js';
import type { Session } from '../session.js';
import type { Job } from './subject.js';

/** The cluster's apps. A user who may not list them everywhere gets those in the job's namespaces and in `--app`'s. */
export function appsFor(session: Session, { scope, app }: Job): Promise<Apps> {
  return session.apps([...scope.namespaces, ...(app?.split('/').slice(1, 2) ?? [])]);
}

/** The Helm release that `--app` names, if it names one. */
export function releaseInAppFlag(app: string | undefined): ReleaseName | undefined {
  const [, namespace, name] = /^releases?\/([^/]+)\/([^/]+)$/i.exec(app ?? '') ?? [];
  return namespace && name ? { namespace, name } : undefined;
}

/** Tells the objects that `--app` covers. Without the flag, that is all. */
export async function appMembers(
  apps: Apps,
  app: string | undefined,
): Promise<(object: KubeObject) => boolean> {
  if (app === undefined) return () => true;
  const name = releaseInAppFlag(app);
  if (!name) return apps.members(app);

  const { releases } = apps;
  await releases.read(name);
  const release = releases.get(name);
  const title = `The Helm release ${name.namespace}/${name.name}`;
  // An empty scope would read as "all clean".
  if (!release) {
    throw new UsageError(
      `${title} cannot be read.`,
      'Ask for the right to list Secrets in its namespace, or scope the run with -n or -l.',
    );
  }
  if (release.status === 'absent')
    throw new UsageError(`${title} was not found.`, 'List them with: helm list -A');
  return (object) => releases.listing(refOf(object)).includes(release);
}
