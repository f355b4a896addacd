import { Listings, type Apps } from '../../deployers/index.js';
import { refOf, type KubeObject } from '../../model/object/object.js';
import type { Session } from '../session.js';
import type { Job } from './subject.js';

/** The cluster's apps. A user who may not list them everywhere gets those in the job's namespaces and in `--app`'s. */
export function appsFor(session: Session, { scope, app }: Job): Promise<Apps> {
  return session.apps([...scope.namespaces, ...(app?.split('/').slice(1, 2) ?? [])]);
}

/** Tells the objects that `--app` covers, or the apps that are rendered. With neither, that is all. */
export async function appMembers(
  apps: Apps,
  { app, leftBy, rendered, coversOnlyApps, onlyReads }: Job,
): Promise<(object: KubeObject) => boolean> {
  if (rendered)
    return (object) => {
      // There is nothing to repair in an object that its app's manifests drop.
      if (rendered.of(object).length > 0)
        return onlyReads === true || rendered.declaring(refOf(object)).length > 0;
      return coversOnlyApps
        ? leftBy?.(object).some((id) => rendered.has(id)) === true
        : !rendered.isLeftOut(object);
    };
  if (app === undefined) return () => true;
  const lister = await new Listings(apps).find(app, '--app');
  return (object) => lister.has(object) || leftBy?.(object).includes(lister.id) === true;
}
