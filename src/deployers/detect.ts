import { groupOf, type KubeObject } from '../model/object/object.js';
import { isApplyOf, isMainApply, type Identity } from '../model/ownership/entry.js';
import type { Cast, Policy, Skip } from '../policy/index.js';
import { deployerNamed, DEPLOYERS } from './list.js';

/** The known deployers that have applied the object. Labels never count: they get copied. */
function appliers(entries: readonly Identity[]): string[] {
  const all = entries.filter(isMainApply).flatMap(({ manager }) => deployerNamed(manager) ?? []);
  const preferred = all.filter(({ lastResort }) => !lastResort);
  return (preferred.length > 0 ? preferred : all).map(({ manager }) => manager);
}

export function castOf(object: KubeObject, entries: readonly Identity[], policy: Policy): Cast {
  const names = appliers(entries);
  const type = `${groupOf(object.apiVersion)}/${object.kind}`;
  return {
    target: policy.to ?? (names.length === 1 ? names[0] : undefined),
    atWork: DEPLOYERS.flatMap(({ worksOn }) => (worksOn?.kinds.test(type) ? worksOn.managers : [])),
  };
}

/** Why there is no target to hand the object's fields to, if there is none. */
export function targetProblem(
  entries: readonly Identity[],
  { atWork }: Cast,
  policy: Policy,
  hasManifest: boolean,
): Skip | undefined {
  if (entries.length === 0 && !(policy.to && policy.orphans && hasManifest)) {
    const hint = 'It has no managedFields. To adopt it, run migrate with --to, --source and --orphans.';
    return { reason: 'untracked', hint };
  }
  if (policy.to) {
    if (hasManifest || entries.some((entry) => isApplyOf(entry, policy.to))) return undefined;
    const hint = `${policy.to} has not applied it yet. Pass a --source that holds its rendered manifest.`;
    return { reason: 'unmanaged', hint };
  }
  const names = appliers(entries);
  if (names.length === 1) return undefined;
  if (names.length > 1)
    return { reason: 'ambiguous', hint: `${names.sort().join(' and ')} apply it. Choose one with --to.` };
  const updaters = entries.filter(
    (e) => e.operation === 'Update' && !e.subresource && !atWork.includes(e.manager),
  );
  for (const { clientSide } of DEPLOYERS) {
    const manager = updaters.find((entry) => clientSide?.managers.includes(entry.manager))?.manager;
    if (clientSide && manager)
      return { reason: 'client-side', hint: `${manager} deploys it client-side. First ${clientSide.cure}.` };
  }
  return {
    reason: 'unmanaged',
    hint: 'No known controller has applied it. To prepare it for one, run migrate with --to and --source.',
  };
}
