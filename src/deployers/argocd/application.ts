import { listAt, textAt, textsAt } from '../../model/json/lenient.js';
import { getField, getIn, isObject } from '../../model/json/value.js';
import type { KubeObject } from '../../model/object/object.js';
import { identityOf, isApplyOf } from '../../model/ownership/entry.js';
import { shellWord } from '../../model/text/shell.js';
import { appName, appTitle, type App, type AppReport } from '../app.js';
import { exemptionsFrom, skipping, type IgnoreRule } from '../ignore-rules.js';
import { inventoryId } from '../membership.js';
import { ignoreDifferencesRule } from './ignore.js';

export const ARGOCD_MANAGER = 'argocd-controller';
const SERVER_SIDE = 'ServerSideApply=true';
const REPLACE = 'Replace=true';
export const NO_MIGRATION = 'ClientSideApplyMigration=false';

/** What argocd-cm says for all Applications. */
export interface Settings {
  rules: IgnoreRule[];
  unchecked?: string;
}

/** Where the Argo CD that runs an Application keeps its settings and clusters. */
export function controlNamespace(application: KubeObject): string {
  return textAt(application, 'status', 'controllerNamespace') ?? application.metadata.namespace ?? '';
}

export function applicationApp(application: KubeObject, settings: Settings): App {
  const name = appName(application);
  const title = appTitle(name);
  const policy = textsAt(application, 'spec', 'syncPolicy', 'syncOptions');
  const operation =
    getIn(application, 'operation', 'sync') ??
    getIn(application, 'status', 'operationState', 'operation', 'sync');
  const lastSync = textsAt(operation, 'syncOptions');

  const rules = [
    ...listAt(application, 'spec', 'ignoreDifferences').map((item) =>
      ignoreDifferencesRule(`spec.ignoreDifferences of ${title}`, item),
    ),
    ...settings.rules,
    {
      origin: title,
      selects: () => policy.includes(NO_MIGRATION) || lastSync.includes(NO_MIGRATION),
      paths: [],
      managers: ['kubectl-client-side-apply'],
    },
  ];

  const alwaysServerSide = (object: KubeObject) =>
    policy.includes(SERVER_SIDE) || syncOptions(object).includes(SERVER_SIDE);
  // The option can also be given to one sync alone. With no sync on record, the entries tell.
  const lastServerSide = (object: KubeObject) =>
    operation ? lastSync.includes(SERVER_SIDE) && !lastSync.includes(REPLACE) : wasApplied(object);
  const options = `spec.syncPolicy.syncOptions of ${title}`;
  const replaces = skipping('client-side', `Remove ${REPLACE} from ${options}: it overrides ${SERVER_SIDE}.`);
  const clientSide = skipping('client-side', `Add ${SERVER_SIDE} to ${options}, and sync.`);

  const usual = reportOf(application, nextSync(application));
  const onRequest = reportOf(application, `at its next sync with ${SERVER_SIDE}`, ' --server-side');

  return {
    ...name,
    uid: application.metadata.uid,
    members: listAt(application, 'status', 'resources').map((resource) => {
      const part = (field: string) => textAt(resource, field) ?? '';
      return inventoryId(part('group'), part('kind'), part('namespace'), part('name'));
    }),
    threat:
      'a sync will take the object back, or prune it once it leaves the source. ' +
      'Delete the Application with --cascade=false, or give the object the sync options Prune=false,Delete=false first.',
    unchecked: settings.unchecked,
    report: (object) => (alwaysServerSide(object) ? usual : onRequest),
    exemptions(object) {
      if (policy.includes(REPLACE)) return replaces;
      return alwaysServerSide(object) || lastServerSide(object) ? exemptionsFrom(rules, object) : clientSide;
    },
  };
}

function wasApplied({ metadata: { managedFields = [] } }: KubeObject): boolean {
  return managedFields.some((entry) => isApplyOf(identityOf(entry), ARGOCD_MANAGER));
}

function nextSync(application: KubeObject): string {
  if (application.metadata.annotations?.['argocd.argoproj.io/skip-reconcile'] === 'true') {
    return 'once its skip-reconcile annotation is removed and it syncs';
  }
  const automated = getIn(application, 'spec', 'syncPolicy', 'automated');
  if (!isObject(automated) || getField(automated, 'enabled') === false) return 'at its next manual sync';
  return getField(automated, 'selfHeal') === true
    ? 'in about 3m, by self-heal'
    : 'at its next commit or manual sync (self-heal is off)';
}

function reportOf(application: KubeObject, prune: string, flags = ''): AppReport {
  const app = appName(application);
  const qualified =
    app.namespace === controlNamespace(application) ? app.name : `${app.namespace}/${app.name}`;
  return { ...app, prune, reconcile: `argocd app sync ${shellWord(qualified)}${flags}` };
}

export function syncOptions({ metadata }: KubeObject): string[] {
  return (
    metadata.annotations?.['argocd.argoproj.io/sync-options']?.split(',').map((option) => option.trim()) ?? []
  );
}
