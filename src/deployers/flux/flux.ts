import { stringifyJson } from '../../model/json/text.js';
import { getIn, isObject, listAt, textAt, textsAt, type JsonObject } from '../../model/json/value.js';
import { contextWords } from '../../model/object/names.js';
import { conditionOf, groupOf, type KubeObject, type ObjectRef } from '../../model/object/object.js';
import { createdAt, secondsOf, type Entry } from '../../model/ownership/entry.js';
import { shellCommand } from '../../model/text/shell.js';
import {
  appName,
  appTitle,
  failureOf,
  type App,
  type AppKind,
  type AppReport,
  type Loaded,
  type Marks,
  type ReleaseName,
  type Site,
  type StandDown,
} from '../apps/app.js';
import { pointerPath, type IgnoreRule } from '../apps/ignore-rules.js';
import { refOfInventoryId } from '../apps/membership.js';
import { readApps } from '../apps/read-apps.js';
import { fluxSelector } from './selector.js';
import { asFluxEncodes, asFluxSends } from './zero-values.js';

// What Kustomizations and HelmReleases have in common.

export const FLUX = {
  title: 'Flux',
  namespace: 'flux-system',
  whenAbsent: 'If Flux runs in another cluster, pass the paths that it ignores to --keep.',
  whenRemote: 'Name that cluster with --context, and scope the run with -n or -l.',
};

export const KUBECTL_TAKEOVER = {
  by: 'Flux',
  always: true,
  takes: ({ manager }: Entry) => manager.startsWith('kubectl') || manager === 'before-first-apply',
} as const;

export async function loadFluxApps(
  controller: AppKind,
  site: Site,
  toApp: (object: KubeObject, context: string) => App,
): Promise<Loaded> {
  const { objects, gap } = await readApps(controller, site);
  // With a kubeConfig, the inventory names the objects of some other cluster.
  const isRemote = (object: KubeObject) => Boolean(getIn(object, 'spec', 'kubeConfig'));
  return {
    apps: objects
      .filter((object) => !isRemote(object))
      .map((object) => ({ ...toApp(object, site.cluster.context), createdAt: createdAt(object) })),
    elsewhere: objects.filter(isRemote).map(appName),
    gap,
  };
}

export function inventoryOf(app: KubeObject): string[] {
  return listAt(app, 'status', 'inventory', 'entries').flatMap((entry) => textAt(entry, 'id') ?? []);
}

export function objectsInInventory(app: KubeObject): ObjectRef[] {
  const entries = listAt(app, 'status', 'inventory', 'entries');
  return entries.map((entry) => refOfInventoryId(textAt(entry, 'id') ?? '', textAt(entry, 'v')));
}

/** The app that the two labels of a Flux controller name. `group` is that of its kind. */
export function appInLabels(group: string, { metadata: { labels } }: KubeObject): ReleaseName | undefined {
  const [namespace, name] = [labels?.[`${group}/namespace`], labels?.[`${group}/name`]];
  return namespace && name ? { namespace, name } : undefined;
}

export function isLabelledFor(app: KubeObject, object: KubeObject): boolean {
  const named = appInLabels(groupOf(app.apiVersion), object);
  return named?.name === app.metadata.name && named.namespace === app.metadata.namespace;
}

/** Flux writes its inventory at the end of an apply, and not at all if that fails. */
export function hasReconciled(app: KubeObject): boolean {
  const statusOf = (type: string) => textAt(conditionOf(app, type), 'status');
  const [applied, attempted] = ['Applied', 'Attempted'].map((which) =>
    textAt(app, 'status', `last${which}Revision`),
  );
  const observed = Number(getIn(app, 'status', 'observedGeneration'));
  const isBehind = observed > 0 && observed < (app.metadata.generation ?? 0) && !isSuspended(app);
  return (
    getIn(app, 'status', 'inventory') !== undefined &&
    (statusOf('Ready') ?? 'True') === 'True' &&
    statusOf('Reconciling') !== 'True' &&
    (applied ?? attempted) === (attempted ?? applied) &&
    !isBehind
  );
}

/** `spec` has the settings under which the app does nothing. */
export function fluxStandDown(app: KubeObject, spec: JsonObject, isDone: boolean): StandDown {
  const settings = Object.entries(spec).map(([name, value]) => `spec.${name}: ${stringifyJson(value)}`);
  return {
    steps: `set ${settings.join(' and ')}`,
    patch: isDone && isSuspended(app) ? undefined : { spec },
  };
}

export function fluxIgnoreRules(app: KubeObject, ...field: string[]): IgnoreRule[] {
  return listAt(app, ...field).map((rule) => ({
    origin: `${field.join('.')} of ${appTitle(appName(app))}`,
    selects: fluxSelector(getIn(rule, 'target')),
    paths: textsAt(rule, 'paths').map(pointerPath),
    managers: [],
  }));
}

export function isSuspended(app: KubeObject): boolean {
  return getIn(app, 'spec', 'suspend') === true;
}

/** When the controller next applies by itself. */
export function nextReconcile(app: KubeObject): string {
  if (isSuspended(app)) return 'once it is resumed (it is suspended)';
  if (textAt(conditionOf(app, 'Ready'), 'status') === 'False') return 'at its next apply (it is not Ready)';
  // Go writes ten minutes as 10m0s.
  const interval = textAt(app, 'spec', 'interval')?.replace(/(?<=[hm])(0m)?0s$/, '');
  return interval ? `within ${interval}` : 'at its next interval';
}

/** `flags` are those that `flux reconcile` needs in order to prune. */
export function fluxReport(app: KubeObject, context: string, prune: string, flags: string[] = []): AppReport {
  const name = appName(app);
  const where = contextWords(context);
  const command = (verb: string, more: string[]) =>
    shellCommand(['flux', verb, name.kind.toLowerCase(), name.name, '-n', name.namespace, ...more, ...where]);
  // Flux refuses to reconcile a suspended app; resuming it runs a plain reconcile.
  const commands = isSuspended(app) ? [command('resume', [])] : [];
  if (commands.length === 0 || flags.length > 0) commands.push(command('reconcile', flags));
  return { ...name, prune, reconcile: commands.join(' && ') };
}

/** Reasons for not being Ready that say nothing against the last apply. */
const NO_FAILED_APPLY =
  /^(HealthCheck|Artifact|Build|Test|Prune)Failed$|^(Dependency|Source)NotReady$|^Progressing/;

/** What its Ready condition says: that its last apply failed, or since when the cluster has matched Git. */
export function fluxState(
  app: KubeObject,
  context: string,
  check: Parameters<typeof failureOf>[3],
): Pick<App, 'failure' | 'inSyncAt'> {
  const part = (name: string) => textAt(conditionOf(app, 'Ready'), name) ?? '';
  if (part('status') === 'True') return { inSyncAt: secondsOf(part('lastTransitionTime')) };
  const hasFailed = part('status') === 'False' && !NO_FAILED_APPLY.test(part('reason'));
  return hasFailed ? { failure: failureOf(appName(app), part('message'), context, check) } : {};
}

export function commonMetadataOf(app: KubeObject): Marks {
  const stringsIn = (name: string) => {
    const map = getIn(app, 'spec', 'commonMetadata', name);
    return Object.fromEntries(
      Object.entries(isObject(map) ? map : {}).filter(
        (pair): pair is [string, string] => typeof pair[1] === 'string',
      ),
    );
  };
  return { labels: stringsIn('labels'), annotations: stringsIn('annotations') };
}

export const APPLIES_AS_FLUX = { sends: asFluxSends, encode: asFluxEncodes, triesAllFirst: true };
