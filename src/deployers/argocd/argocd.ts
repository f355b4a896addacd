import { fieldPath } from '../../model/fieldset/path.js';
import { has } from '../../model/fieldset/set.js';
import { textAt } from '../../model/json/lenient.js';
import { getIn } from '../../model/json/value.js';
import { lastAppliedManifest } from '../../model/object/last-applied.js';
import { groupOf, LAST_APPLIED, type KubeObject } from '../../model/object/object.js';
import { identityOf, isApplyOf, isLater, isUpdateOf, lastWrite } from '../../model/ownership/entry.js';
import type { Marks } from '../apps/app.js';
import type { Deployer, Writer } from '../deployer.js';
import { ARGOCD_MANAGER, KUBECTL_APPLY, syncOptions, TRACKING_LABEL } from './application.js';
import { argoApplications } from './applications.js';
import { hookOf } from './sync.js';

const CLIENT_SIDE_MANAGERS = [ARGOCD_MANAGER, 'argocd-application-controller'];
const HOOK_MARKS = ['argocd.argoproj.io/hook', 'helm.sh/hook'];
const LAST_APPLIED_PATH = fieldPath('metadata', 'annotations', LAST_APPLIED);

export const argoCd: Deployer = {
  manager: ARGOCD_MANAGER,
  marks: /^argocd\.argoproj\.io\/(tracking|installation)-id$/,
  atWork(type, { metadata }) {
    if (type === 'argoproj.io/Application') return [...CLIENT_SIDE_MANAGERS, 'argocd'];
    const isOwnSetting =
      (type === '/Secret' || type === '/ConfigMap') && /^argocd-(secret|([a-z-]+-)?cm)$/.test(metadata.name);
    return isOwnSetting && ['argocd-server'];
  },
  clientSide: {
    managers: CLIENT_SIDE_MANAGERS,
    cure: "add ServerSideApply=true to the Argo CD Application's spec.syncPolicy.syncOptions and sync",
  },
  tracks: (object, app) => hasTrackingId(object) || app?.adds?.(object).labels !== undefined,
  recorded(object, { entries, app }) {
    if (!app && HOOK_MARKS.some((key) => object.metadata.annotations?.[key] !== undefined))
      return { notApplied: hookOf('Argo CD') };
    const last = syncedManifest(object, entries);
    if (last)
      return { basis: 'last-applied', last, clientSide: app?.isServerSide?.(object) ? undefined : true };
    return app ? undefined : { adds: presumedTrackingLabel(object) };
  },
  objectOptions(object) {
    const option = syncOptions(object).find(
      (each) => each === 'Replace=true' || each === 'ServerSideApply=false',
    );
    if (!option) return undefined;
    const hint = `Argo CD does not apply it server-side. Remove ${option} from its argocd.argoproj.io/sync-options annotation, and sync with ServerSideApply=true.`;
    return { reason: 'client-side', hint };
  },
  takeover: {
    by: 'Argo CD',
    takes({ manager, operation, fields }, { annotations }, spared) {
      const named = annotations?.['argocd.argoproj.io/client-side-apply-migration-manager'];
      return (
        operation === 'Update' &&
        !spared.includes(KUBECTL_APPLY) &&
        (manager === named || has(fields, LAST_APPLIED_PATH))
      );
    },
  },
  apps: argoApplications,
};

/** The id names the object itself, which tells it from one that was copied to a child. */
function hasTrackingId({ apiVersion, kind, metadata }: KubeObject): boolean {
  const [, type, name] =
    /^[^:]*:([^:]*):[^/]*\/(.*)$/.exec(metadata.annotations?.['argocd.argoproj.io/tracking-id'] ?? '') ?? [];
  return type === `${groupOf(apiVersion)}/${kind}` && name === metadata.name;
}

/** Last-applied is Argo CD's word only while its Update entry owns it, and it has not applied server-side since. */
function syncedManifest(object: KubeObject, entries: readonly Writer[]): KubeObject | undefined {
  const owners = (object.metadata.managedFields ?? []).filter(
    (raw) =>
      CLIENT_SIDE_MANAGERS.some((manager) => isUpdateOf(identityOf(raw), manager)) &&
      getIn(raw.fieldsV1, ...LAST_APPLIED_PATH) !== undefined,
  );
  const applied = entries.filter((entry) => isApplyOf(entry, ARGOCD_MANAGER));
  if (owners.length === 0 || (applied.length > 0 && !isLater(lastWrite(owners), lastWrite(applied))))
    return undefined;
  const manifest = lastAppliedManifest(object);
  const isWhole =
    manifest?.kind === object.kind &&
    typeof manifest.apiVersion === 'string' &&
    textAt(manifest, 'metadata', 'name') === object.metadata.name;
  return isWhole ? (manifest as KubeObject) : undefined;
}

/** With no Application to give its name, a label that Argo CD has applied, on an object with no tracking id, is how it tracks. */
function presumedTrackingLabel(object: KubeObject): Marks {
  const { labels, managedFields = [] } = object.metadata;
  const value = labels?.[TRACKING_LABEL];
  const isApplied = managedFields.some(
    (raw) =>
      isApplyOf(identityOf(raw), ARGOCD_MANAGER) &&
      getIn(raw.fieldsV1, ...fieldPath('metadata', 'labels', TRACKING_LABEL)) !== undefined,
  );
  return value !== undefined && isApplied && !hasTrackingId(object)
    ? { labels: { [TRACKING_LABEL]: value } }
    : {};
}
