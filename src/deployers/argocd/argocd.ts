import { KUBECTL_APPLY } from '../../compare/index.js';
import { fieldPath } from '../../model/fieldset/path.js';
import { getIn } from '../../model/json/value.js';
import { LAST_APPLIED_PATH } from '../../model/object/last-applied.js';
import { isCrd, qualifiedKind, type KubeObject } from '../../model/object/object.js';
import { identityOf, isApplyOf, isLater, isUpdateOf, lastWrite } from '../../model/ownership/entry.js';
import type { Marks } from '../apps/app.js';
import { RECONCILES, type Deployer, type Writer } from '../deployer.js';
import { lastAppliedTo } from '../last-applied.js';
import { isClientSideApply } from '../others.js';
import { REPLACE } from './application.js';
import { argoApplications } from './applications.js';
import { argoKeepMarkOn } from './deletion.js';
import { hasHookMark, hookOf, syncOptions } from './sync.js';
import {
  applicationNamedBy,
  ARGOCD_MANAGER,
  CLIENT_SIDE_MANAGERS,
  hasTrackingId,
  TRACKING_LABEL,
} from './tracking.js';

const FORCED_SERVER_SIDE = {
  message: 'Argo CD cannot force a server-side apply',
  hint: 'Remove Force=true from its sync options, or add Replace=true to have it deleted and made anew.',
};

export const argoCd: Deployer = {
  ...RECONCILES,
  nextApply: "Argo CD's next sync",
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
    if (!app && hasHookMark(object)) return { notApplied: hookOf('Argo CD') };
    // It leaves an object that is in sync as it is, with the annotation of whoever applied it before.
    const hasWritten = entries.some(({ manager }) => CLIENT_SIDE_MANAGERS.includes(manager));
    const isUntouched = app !== undefined && !hasWritten && !app.isServerSide?.(object);
    const last = isUntouched ? lastAppliedTo(object) : syncedManifest(object, entries);
    if (last)
      return { basis: 'last-applied', last, clientSide: app?.isServerSide?.(object) ? undefined : true };
    return app ? undefined : { adds: presumedTrackingLabel(object) };
  },
  objectOptions(inGit, live) {
    const options = [...syncOptions(inGit), ...syncOptions(live).filter((each) => each === REPLACE)];
    const option = options.find((each) => each === REPLACE || each === 'ServerSideApply=false');
    if (!option) return undefined;
    const hint = `Argo CD does not apply it server-side. Remove ${option} from its argocd.argoproj.io/sync-options annotation, and sync with ServerSideApply=true.`;
    return { reason: 'client-side', hint };
  },
  overwrites(manifest, live, { app, isServerSide }) {
    const options = [...syncOptions(manifest), ...syncOptions(live)];
    const replaces = options.includes(REPLACE) || app?.replaces;
    if (!options.includes('Force=true') && !app?.recreates) return { replaces };
    if (!replaces && isServerSide) return { refusal: FORCED_SERVER_SIDE };
    // A replace spares these two. A forced apply deletes them, and gives up while they are still being emptied.
    if (isCrd(live) || qualifiedKind(live) === 'Namespace')
      return { replaces, recreates: replaces ? undefined : 'fails' };
    return { replaces, recreates: replaces ? 'always' : 'if-invalid' };
  },
  takeover: {
    by: 'Argo CD',
    takes(entry, spared, app) {
      if (spared.includes(KUBECTL_APPLY)) return false;
      return isClientSideApply(entry) || (entry.operation === 'Update' && entry.manager === app?.takesFrom);
    },
  },
  apps: argoApplications,
  appNamedBy: applicationNamedBy,
  keepMarkOn: argoKeepMarkOn,
};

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
  return lastAppliedTo(object);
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
