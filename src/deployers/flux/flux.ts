import { listAt, textAt, textsAt } from '../../model/json/lenient.js';
import { getIn, type Json } from '../../model/json/value.js';
import type { KubeObject } from '../../model/object/object.js';
import { shellCommand } from '../../model/text/shell.js';
import { appName, appTitle, type App, type AppKind, type AppReport, type Loaded, type Site } from '../app.js';
import { pointerPath, type IgnoreRule } from '../ignore-rules.js';
import { readApps } from '../read-apps.js';
import { fluxSelector } from './selector.js';

// What Kustomizations and HelmReleases have in common.

export const FLUX = {
  title: 'Flux',
  namespace: 'flux-system',
  whenAbsent: 'If Flux runs in another cluster, pass the paths that it ignores to --keep.',
  whenRemote: 'Name that cluster with --context, and scope the run with -n or -l.',
};

export const KUBECTL_TAKEOVER = {
  by: 'Flux',
  takes: (manager: string) => manager.startsWith('kubectl') || manager === 'before-first-apply',
};

export async function loadFluxApps(
  controller: AppKind,
  site: Site,
  toApp: (object: KubeObject, context: string) => App,
): Promise<Loaded> {
  const { objects, gap } = await readApps(controller, site);
  // With a kubeConfig, the inventory names the objects of some other cluster.
  const isRemote = (object: KubeObject) => Boolean(getIn(object, 'spec', 'kubeConfig'));
  return {
    apps: objects.filter((object) => !isRemote(object)).map((object) => toApp(object, site.cluster.context)),
    elsewhere: objects.filter(isRemote).map(appName),
    gap,
  };
}

export function inventoryOf(app: KubeObject): string[] {
  return listAt(app, 'status', 'inventory', 'entries').flatMap((entry) => textAt(entry, 'id') ?? []);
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
  const isFailing = (condition: Json) =>
    textAt(condition, 'type') === 'Ready' && textAt(condition, 'status') === 'False';
  if (listAt(app, 'status', 'conditions').some(isFailing)) return 'at its next apply (it is not Ready)';
  // Go writes ten minutes as 10m0s.
  const interval = textAt(app, 'spec', 'interval')?.replace(/(?<=[hm])(0m)?0s$/, '');
  return interval ? `within ${interval}` : 'at its next interval';
}

/** `flags` are those that `flux reconcile` needs in order to prune. */
export function fluxReport(app: KubeObject, context: string, prune: string, flags: string[] = []): AppReport {
  const name = appName(app);
  const where = context ? ['--context', context] : [];
  const command = (verb: string, more: string[]) =>
    shellCommand(['flux', verb, name.kind.toLowerCase(), name.name, '-n', name.namespace, ...more, ...where]);
  // Flux refuses to reconcile a suspended app; resuming it runs a plain reconcile.
  const commands = isSuspended(app) ? [command('resume', [])] : [];
  if (commands.length === 0 || flags.length > 0) commands.push(command('reconcile', flags));
  return { ...name, prune, reconcile: commands.join(' && ') };
}
