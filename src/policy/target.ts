import type { KubeObject } from '../model/object/index.js';
import { isApplyOf, isMainApply, type Identity } from '../model/ownership/index.js';
import { CLIENT_SIDE_DEPLOYERS, CONTROLLERS } from './managers.js';
import type { Policy } from './policy.js';
import { isOnOwnKind } from './roles.js';

export interface Skip {
  reason: 'unmanaged' | 'untracked' | 'client-side' | 'ambiguous' | 'opted-out' | 'terminating';
  /** The next step. */
  hint: string;
}

/** The known controllers that have applied the object. Labels never count: they get copied. */
export function appliers(entries: readonly Identity[]): string[] {
  const names = entries
    .filter((entry) => isMainApply(entry) && CONTROLLERS.has(entry.manager))
    .map((e) => e.manager);
  const preferred = names.filter((name) => !CONTROLLERS.get(name)?.lastResort);
  return preferred.length > 0 ? preferred : names;
}

export function targetOf(entries: readonly Identity[], policy: Policy): string | undefined {
  const names = appliers(entries);
  return policy.to ?? (names.length === 1 ? names[0] : undefined);
}

/** Why the object's fields cannot be handed to a target, if they cannot. */
export function targetProblem(
  object: KubeObject,
  entries: readonly Identity[],
  policy: Policy,
  hasManifest: boolean,
): Skip | undefined {
  if (entries.length === 0 && !(policy.to && policy.orphans && hasManifest)) {
    const hint = 'It has no managedFields. To adopt it, run migrate with --to, --source and --orphans.';
    return { reason: 'untracked', hint };
  }
  const clientSideOption = argoClientSideOption(object);
  if (clientSideOption) {
    const hint = `Argo CD does not apply it server-side. Remove ${clientSideOption} from its argocd.argoproj.io/sync-options annotation, and sync with ServerSideApply=true.`;
    return { reason: 'client-side', hint };
  }
  if (policy.to) {
    if (hasManifest || entries.some((entry) => isApplyOf(entry, policy.to))) return undefined;
    const hint = `${policy.to} has not applied it yet. Pass a --source that holds its rendered manifest.`;
    return { reason: 'unmanaged', hint };
  }
  const names = appliers(entries);
  if (names.length > 1) {
    return { reason: 'ambiguous', hint: `${names.sort().join(' and ')} apply it. Choose one with --to.` };
  }
  return names.length === 0 ? withoutApplier(object, entries) : undefined;
}

function withoutApplier(object: KubeObject, entries: readonly Identity[]): Skip {
  const updaters = entries.filter(
    (e) => e.operation === 'Update' && !e.subresource && !isOnOwnKind(e, object),
  );
  for (const [manager, setting] of CLIENT_SIDE_DEPLOYERS) {
    if (!updaters.some((entry) => entry.manager === manager)) continue;
    return { reason: 'client-side', hint: `${manager} deploys it client-side. First ${setting}.` };
  }
  const hint =
    'No known controller has applied it. To prepare it for one, run migrate with --to and --source.';
  return { reason: 'unmanaged', hint };
}

function argoClientSideOption(object: KubeObject): string | undefined {
  return syncOptions(object).find(
    (option) => option === 'Replace=true' || option === 'ServerSideApply=false',
  );
}

export function syncOptions({ metadata }: KubeObject): string[] {
  return (
    metadata.annotations?.['argocd.argoproj.io/sync-options']?.split(',').map((option) => option.trim()) ?? []
  );
}
