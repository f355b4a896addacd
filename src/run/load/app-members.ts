import { Listings, type Apps } from '../../deployers/index.js';
import type { KubeObject } from '../../model/object/object.js';
import type { Session } from '../session.js';
import type { Job } from './subject.js';

/** The cluster's apps. A user who may not list them everywhere gets those in the job's namespaces and in `--app`'s. */
export function appsFor(session: Session, { scope, app }: Job): Promise<Apps> {
  return session.apps([...scope.namespaces, ...(app?.split('/').slice(1, 2) ?? [])]);
}

/** Tells the objects that `--app` covers. Without the flag, that is all. */
export async function appMembers(
  apps: Apps,
  app: string | undefined,
  isLeftBy?: Job['isLeftByApp'],
): Promise<(object: KubeObject) => boolean> {
  if (app === undefined) return () => true;
  const lister = await new Listings(apps).find(app, '--app');
  return (object) => lister.has(object) || isLeftBy?.(object, lister.id) === true;
}
