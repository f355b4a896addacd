import type { FileObject, Source } from '../../input/index.js';
import { refOf, type KubeObject } from '../../model/object/index.js';
import { identityOf, isApplyOf } from '../../model/ownership/index.js';
import { asApplied, planObject, type Facts, type Plan } from '../../plan/index.js';
import { targetOf, type Policy } from '../../policy/index.js';

export const SHOW_MANAGED_FIELDS =
  'kubectl leaves managedFields out unless it is given --show-managed-fields. Save the dump again with that flag.';

export function isTracked({ metadata }: KubeObject): boolean {
  return (metadata.managedFields?.length ?? 0) > 0;
}

/** Plans an object of a file, which cannot be read again at the version that the target applies. */
export function planDumped(
  object: KubeObject,
  policy: Policy,
  { source, ...facts }: Facts & { source?: Source } = {},
): Plan {
  const entries = (object.metadata.managedFields ?? []).map(identityOf);
  const target = targetOf(entries, policy);
  const applied = entries.find((entry) => isApplyOf(entry, target));
  const apiVersion = applied?.apiVersion || object.apiVersion;
  const hasContent = Object.keys(object).some((name) => !['apiVersion', 'kind', 'metadata'].includes(name));
  const whole = hasContent && apiVersion === object.apiVersion;
  const rendered = source?.find(refOf(object));
  const manifest = rendered && target !== undefined ? asApplied(rendered, object, target, policy) : undefined;
  const plan = planObject({ ...object, apiVersion }, policy, { ...facts, whole, manifest });
  return plan.skip?.reason === 'untracked'
    ? { ...plan, skip: { ...plan.skip, hint: SHOW_MANAGED_FIELDS } }
    : plan;
}

/** Of two copies of one object, the one that ranks higher counts: the newer, unless it lacks managedFields. */
export function rankOf({ object }: FileObject): number {
  return isTracked(object) ? Number(object.metadata.resourceVersion) || 0 : -1;
}
