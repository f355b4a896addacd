// How Argo CD tells which Application an object belongs to.
import { groupOf, type KubeObject } from '../../model/object/object.js';
import type { Marks } from '../apps/app.js';
import { hasEntryOf } from '../apps/deletion.js';
import type { Settings } from './config.js';

export const ARGOCD_MANAGER = 'argocd-controller';
export const CLIENT_SIDE_MANAGERS = [ARGOCD_MANAGER, 'argocd-application-controller'];
export const TRACKING_LABEL = 'app.kubernetes.io/instance';

const TRACKING_ID = 'argocd.argoproj.io/tracking-id';
const LONGEST_LABEL = 63;

/** The Application that the tracking id names. The id names the object too, which tells it from one that was copied to a child. */
function trackedBy({ apiVersion, kind, metadata }: KubeObject): string | undefined {
  const [, instance, type, name] =
    /^([^:]*):([^:]*):[^/]*\/(.*)$/.exec(metadata.annotations?.[TRACKING_ID] ?? '') ?? [];
  return type === `${groupOf(apiVersion)}/${kind}` && name === metadata.name ? instance : undefined;
}

export const hasTrackingId = (object: KubeObject): boolean => trackedBy(object) !== undefined;

/** The tracking label, if it names the Application. Argo CD shortens a name to fit, and to end in a letter or digit. */
export function trackingLabelOn({ metadata }: KubeObject, instance: string, settings: Settings): Marks {
  const key = settings.trackingLabel || TRACKING_LABEL;
  const value = instance.slice(0, LONGEST_LABEL).replace(/[^a-z\d]+$/i, '');
  return metadata.labels?.[key] === value ? { labels: { [key]: value } } : {};
}

/** Charts set the default label too. So where no setting says that it counts, it does only on what Argo CD has written. */
export function isTrackedBy(instance: string, object: KubeObject, settings: Settings): boolean {
  const isLabelled = trackingLabelOn(object, instance, settings).labels !== undefined;
  if (settings.trackingMethod === 'label') return isLabelled;
  if (settings.trackingMethod ?? object.metadata.annotations?.[TRACKING_ID])
    return trackedBy(object) === instance;
  return isLabelled && hasEntryOf(object, ...CLIENT_SIDE_MANAGERS);
}

/** An Application outside Argo CD's own namespace is tracked as `NAMESPACE_NAME`. */
export function applicationNamedBy(object: KubeObject): { namespace?: string; name: string } | undefined {
  const instance = trackedBy(object) ?? object.metadata.labels?.[TRACKING_LABEL];
  const [, namespace, name] = /^(?:([^_]+)_)?(.+)$/s.exec(instance ?? '') ?? [];
  return name === undefined ? undefined : { namespace, name };
}
