import { KUBECTL_APPLY, type Skip } from '../../compare/index.js';
import { getIn, listAt, textAt, textsAt, type Json } from '../../model/json/value.js';
import type { KubeObject } from '../../model/object/object.js';
import { createdAt, identityOf, isApplyOf, secondsOf } from '../../model/ownership/entry.js';
import { shellCommand } from '../../model/text/shell.js';
import { appName, appTitle, failureOf, type App } from '../apps/app.js';
import { exemptionsFrom, ignoredExactly } from '../apps/ignore-rules.js';
import { inventoryId, keysOf } from '../apps/membership.js';
import type { Settings } from './config.js';
import { deletionByApplication, standDownOf } from './deletion.js';
import { ignoreDifferencesRule } from './ignore.js';
import {
  hasFailed,
  hasHookMark,
  hasSettled,
  nextSync,
  selfHeals,
  syncOptions,
  syncWith,
  whyNotApplied,
} from './sync.js';
import { ARGOCD_MANAGER, isTrackedBy, trackingLabelOn } from './tracking.js';

const SERVER_SIDE = 'ServerSideApply=true';
export const REPLACE = 'Replace=true';
const NO_MIGRATION = 'ClientSideApplyMigration=false';
const RESPECT_IGNORED = 'RespectIgnoreDifferences=true';
const MIGRATION_MANAGER = 'argocd.argoproj.io/client-side-apply-migration-manager';

export interface ArgoSite {
  /** The context where Argo CD runs, and the one that the Application deploys to. */
  hub?: string;
  home?: string;
  /** The destination's cluster Secret is marked skip-reconcile. */
  isPaused?: boolean;
}

/** Where the Argo CD that runs an Application keeps its settings and clusters. */
export function controlNamespace(application: KubeObject): string {
  return textAt(application, 'status', 'controllerNamespace') ?? application.metadata.namespace ?? '';
}

export function applicationApp(application: KubeObject, settings: Settings, site: ArgoSite = {}): App {
  const name = appName(application);
  const title = appTitle(name);
  const qualified =
    name.namespace === controlNamespace(application) ? name.name : `${name.namespace}/${name.name}`;
  const instance = qualified.replace('/', '_');
  const policy = textsAt(application, 'spec', 'syncPolicy', 'syncOptions');
  const operation =
    getIn(application, 'operation', 'sync') ??
    getIn(application, 'status', 'operationState', 'operation', 'sync');
  const lastSync = textsAt(operation, 'syncOptions');

  const ignoreRules = [
    ...listAt(application, 'spec', 'ignoreDifferences').map((item) =>
      ignoreDifferencesRule(`spec.ignoreDifferences of ${title}`, item),
    ),
    ...settings.rules,
  ];
  const rules = [
    ...ignoreRules,
    {
      origin: title,
      selects: () => policy.includes(NO_MIGRATION) || lastSync.includes(NO_MIGRATION),
      paths: [],
      managers: [KUBECTL_APPLY],
    },
  ];

  const alwaysServerSide = (object: KubeObject) =>
    policy.includes(SERVER_SIDE) || syncOptions(object).includes(SERVER_SIDE);
  // The option can also be given to one sync alone. With no sync on record, the entries tell.
  const lastServerSide = (object: KubeObject) =>
    operation ? lastSync.includes(SERVER_SIDE) && !lastSync.includes(REPLACE) : wasApplied(object);
  const options = `spec.syncPolicy.syncOptions of ${title}`;
  function whyClientSide(object: KubeObject): Skip | undefined {
    if (policy.includes(REPLACE))
      return {
        reason: 'client-side',
        hint: `Remove ${REPLACE} from ${options}: it overrides ${SERVER_SIDE}.`,
      };
    if (alwaysServerSide(object) || lastServerSide(object)) return undefined;
    return { reason: 'client-side', hint: `Add ${SERVER_SIDE} to ${options}, and sync.` };
  }

  const resources = new Map(
    listAt(application, 'status', 'resources').map((resource) => {
      const part = (field: string) => textAt(resource, field) ?? '';
      return [inventoryId(part('group'), part('kind'), part('namespace'), part('name')), resource];
    }),
  );
  const notApplied = (object: KubeObject) => whyNotApplied(title, resources.get(keysOf(object)[0] ?? ''));

  const sync = shellCommand(['argocd', 'app', 'sync', qualified]);
  const usual = { ...name, prune: nextSync(application, site), reconcile: sync };
  const onRequest = {
    ...name,
    prune: `at its next sync with ${SERVER_SIDE}`,
    reconcile: policy.length === 0 ? `${sync} --server-side` : syncWith(name, [...policy, SERVER_SIDE], site),
  };
  const never = { ...usual, prune: 'nothing from an object that it does not apply again' };
  const status = (...names: string[]) => textAt(application, 'status', ...names);
  const render = ['argocd', 'app', 'manifests', qualified];
  const destination = textAt(application, 'spec', 'destination', 'namespace');

  return {
    ...name,
    uid: application.metadata.uid,
    createdAt: createdAt(application),
    object: application,
    as: (object) => applicationApp(object, settings, site),
    isOutOfSync: (object) =>
      !notApplied(object) && textAt(resources.get(keysOf(object)[0] ?? ''), 'status') === 'OutOfSync',
    hub: site.hub === site.home ? undefined : site.hub,
    members: [...resources.keys()],
    isSettled: hasSettled(application),
    makesUnlisted: (object) =>
      hasHookMark(object) ||
      (notApplied(object) && !notApplied(object)?.leftBehind) ||
      (object.kind === 'Namespace' &&
        object.metadata.name === destination &&
        policy.includes('CreateNamespace=true')),
    standDown: standDownOf(application),
    deletion: deletionByApplication(application, resources, (live) => isTrackedBy(instance, live, settings)),
    failure: hasFailed(application)
      ? failureOf(name, status('operationState', 'message') ?? '', site.home ?? '', {
          render,
          scope: destination ? ['-n', destination] : [],
        })
      : undefined,
    inSyncAt: status('sync', 'status') === 'Synced' ? secondsOf(status('reconciledAt')) : undefined,
    threat:
      'a sync will take the object back, or prune it once it leaves the source. ' +
      'Delete the Application with --cascade=false, or give the object the sync options Prune=false,Delete=false first.',
    unchecked: settings.unchecked,
    report: (object) => (notApplied(object) ? never : alwaysServerSide(object) ? usual : onRequest),
    exemptions: (object) => exemptionsFrom(rules, object, whyClientSide(object)),
    isServerSide: alwaysServerSide,
    notApplied,
    destination,
    takesFrom: application.metadata.annotations?.[MIGRATION_MANAGER],
    reconciles: (object) => selfHeals(application, site) && alwaysServerSide(object),
    replaces: policy.includes(REPLACE),
    // `Force=true` among its own options does nothing. Only a sync that is under way shows its strategy.
    recreates: ['apply', 'hook'].some(
      (strategy) => getIn(application, 'operation', 'sync', 'syncStrategy', strategy, 'force') === true,
    ),
    keepsLive: (object) =>
      policy.includes(RESPECT_IGNORED) ? ignoredExactly(ignoreRules, object) : undefined,
    adds: (object) => trackingLabelOn(object, instance, settings),
  };
}

function wasApplied({ metadata: { managedFields = [] } }: KubeObject): boolean {
  return managedFields.some((entry) => isApplyOf(identityOf(entry), ARGOCD_MANAGER));
}

export function sourcesOf(app: KubeObject): Json[] {
  const several = listAt(app, 'spec', 'sources');
  return several.length > 0
    ? several
    : [getIn(app, 'spec', 'sourceHydrator', 'drySource') ?? getIn(app, 'spec', 'source') ?? {}];
}
