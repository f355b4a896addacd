import { migrateIntent } from '../decide/index.js';
import type { Deploy } from '../deployers/index.js';
import { UsageError } from '../errors.js';
import type { Baseline, SourceOptions } from '../input/index.js';
import type { Scope } from '../kube/index.js';
import { DELETER, HOLDER, KEEPER, MOVER } from '../model/ownership/entry.js';
import { parseUnprotected, type Policy } from '../policy/index.js';
import type { WaveOptions } from '../run/execute/waves.js';
import type { Fleet } from '../run/fleet.js';
import type { AppSources } from '../run/load/rendered-apps.js';
import type { Job } from '../run/load/subject.js';
import type { Connection } from '../run/session.js';
import {
  parseDuration,
  type ConnectionFlags,
  type FleetFlags,
  type PolicyFlags,
  type ScopeFlags,
} from './flags.js';
import { logLine } from './progress.js';

// From parsed flags to what the workflows take.

/** A deploy command that has been rendered. `jobOf` and the `Presenter` find it among the flags. */
export interface DeployFlag {
  deploy?: Deploy;
}

export function scopeOf(args: unknown[], flags: ScopeFlags & PolicyFlags): Scope {
  const namespaces = flags.namespace ?? [];
  const names = args.map(String);
  const appImpliesAll =
    (flags.app !== undefined || rendersApps(flags)) &&
    namespaces.length === 0 &&
    !names.some((arg) => arg.includes('/'));
  return {
    args: names,
    namespaces,
    allNamespaces: flags['all-namespaces'] === true || appImpliesAll,
    selector: flags.selector,
    excludeNamespaces: flags['exclude-namespace'] ?? [],
    excludeTypes: flags['exclude-type'] ?? [],
  };
}

export function policyOf(flags: PolicyFlags & { unblock?: boolean; now?: boolean }): Policy {
  for (const name of ['config', 'to', 'from', 'keep', 'take'] as const) {
    if ([flags[name]].flat().includes(''))
      throw new UsageError(`--${name} is empty.`, 'Give it a value, or leave it out.');
  }
  if ([KEEPER, HOLDER, DELETER, MOVER].includes(flags.to ?? '')) {
    throw new UsageError(
      `${flags.to ?? ''} is fieldmend's own manager, and applies nothing.`,
      "Give --to your controller's manager name.",
    );
  }
  return {
    to: flags.to,
    from: flags.from ?? [],
    takeEdits: flags['take-edits'] ?? false,
    orphans: flags.orphans ?? false,
    relabelVersions: flags['relabel-versions'] ?? false,
    unprotect: (flags.unprotect ?? []).flatMap((list) => list.split(',')).map(parseUnprotected),
    keep: flags.keep ?? [],
    take: flags.take ?? [],
    ...(flags['force-conflicts'] && { forceConflicts: true }),
    ...(flags.unblock && { unblock: true }),
    ...(flags.now && { now: true }),
  };
}

export async function configOf(flags: PolicyFlags): Promise<Pick<Policy, 'config'>> {
  const file = flags.config ?? process.env.FIELDMEND_CONFIG;
  return file ? { config: await (await import('../input/config-file.js')).readConfig(file) } : {};
}

export async function jobOf(
  args: unknown[],
  flags: ScopeFlags & PolicyFlags & DeployFlag & { unblock?: boolean; now?: boolean; filename?: string[] },
  intentOf = migrateIntent,
): Promise<Job> {
  const policy = { ...policyOf(flags), ...(await configOf(flags)) };
  const job = { scope: scopeOf(args, flags), app: flags.app, policy, intent: intentOf(policy) };
  if (rendersApps(flags)) {
    if (flags.deploy ?? flags.source) throw manifestsGivenTwice();
    const hasOtherScope = flags['all-namespaces'] === true || !job.scope.allNamespaces;
    return {
      ...job,
      appSources: await appSourcesOf(flags),
      coversOnlyApps: flags.app !== undefined || !hasOtherScope,
    };
  }
  if (flags.deploy) {
    const { source, stated, hooks, crds } = flags.deploy;
    return Object.assign(job, { source, stated, hooks, crds });
  }
  if (!flags.source) return job;
  if (flags.source.includes('-') && flags.filename?.includes('-')) {
    throw new UsageError(
      '-f and --source cannot both read standard input.',
      'Save one of the two to a file.',
    );
  }
  const { loadSource } = await import('../input/source.js');
  return { ...job, source: await loadSource(flags.source, sourceOptionsOf(job)) };
}

export const rendersApps = ({ argocd, repo }: { argocd?: unknown; repo?: unknown }): boolean =>
  Boolean(argocd) || repo !== undefined;

export function manifestsGivenTwice(): UsageError {
  return new UsageError(
    '--argocd and --repo get the manifests themselves, and others were given too.',
    'Give one or the other.',
  );
}

async function appSourcesOf({ argocd = false, repo = [], branch }: PolicyFlags): Promise<AppSources> {
  const { openCheckout } = await import('../deployers/render/checkout.js');
  const opened = await Promise.all(repo.map(openCheckout));
  const checkouts = [...new Map(opened.map((each) => [each.root, each])).values()];
  const remotes = checkouts.flatMap(({ remotes }) => [...remotes.keys()]);
  const shared = remotes.find((each, index) => remotes.indexOf(each) < index);
  if (shared !== undefined)
    throw new UsageError(`Two checkouts have the remote ${shared}.`, 'Give --repo only one of them.');
  return { asksController: argocd, checkouts, branch };
}

export async function baselineOf(file: string | undefined, command: string): Promise<Baseline | undefined> {
  return file === undefined ? undefined : (await import('../input/baseline.js')).readBaseline(file, command);
}

export function connectionOf(flags: ConnectionFlags): Connection {
  return {
    kubeconfig: flags.kubeconfig,
    context: flags.context,
    controllerContext: flags['controller-context'],
    as: flags.as,
    asGroups: flags['as-group'],
    requestTimeoutMs: parseDuration(flags['request-timeout']),
    concurrency: flags.concurrency,
    qps: flags.qps,
    log: flags.verbose ? logLine : undefined,
  };
}

export function fleetOf(flags: FleetFlags): Fleet {
  const connection = connectionOf({ ...flags, context: undefined });
  return { ...connection, contexts: flags['all-contexts'] ? 'all' : (flags.context ?? []) };
}

export function wavesOf(flags: { now?: boolean; plan?: string; wave?: number; wait?: string }): WaveOptions {
  const { now, plan, wave, wait } = flags;
  if (!now && plan === undefined && (wave ?? wait) !== undefined) {
    throw new UsageError(
      `--${wave === undefined ? 'wait' : 'wave'} is for deletions that fieldmend makes itself.`,
      'Add --now, or leave it out.',
    );
  }
  return { size: wave ?? 3, waitMs: parseDuration(wait ?? '10m') };
}

export function sourceOptionsOf({ scope, policy }: Job): SourceOptions {
  return { willBePlaced: scope.allNamespaces, hasNoHooks: policy.to?.startsWith('kubectl') };
}
