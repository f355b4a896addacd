import type { Change } from '../forecast/index.js';
import { fieldPath, startsWith, type Path } from '../model/fieldset/path.js';
import { resolve, resolves } from '../model/fieldset/resolve.js';
import { has, setOf } from '../model/fieldset/set.js';
import { lastAppliedManifest } from '../model/object/last-applied.js';
import { groupOf, type KubeObject } from '../model/object/object.js';
import type { Guard } from './guard.js';

const EGRESS = fieldPath('spec', 'egress');
const POLICY_TYPES = fieldPath('spec', 'policyTypes');

export const changedDefaultGuard = {
  name: 'changed-default',
  holds: 'A default that would come back different, and that `kubectl apply` never declared',
  reason: 'kubectl apply never declared it, and it would come back different',
  byForecast: ({ live, leftovers }, { result, changes, declared }) => [
    ...changedDefaults(live, changes, leftovers),
    ...strandingEgress(result, leftovers, declared),
  ],
} as const satisfies Guard;

/** Leftovers that come back different, although the last client-side apply never declared them. */
function changedDefaults(live: KubeObject, changes: readonly Change[], leftovers: readonly Path[]): Path[] {
  const resets = changes.filter((change) => 'from' in change && 'to' in change);
  const lastApplied = resets.length > 0 ? lastAppliedManifest(live) : undefined;
  if (!lastApplied) return [];
  return leftovers.filter(
    (path) => resets.some((reset) => startsWith(reset.path, path)) && !resolves(lastApplied, path),
  );
}

/** A NetworkPolicy's egress rules, if the `Egress` type that they implied would outlast them and deny all traffic. */
function strandingEgress(result: KubeObject, leftovers: readonly Path[], declared: readonly Path[]): Path[] {
  if (result.kind !== 'NetworkPolicy' || groupOf(result.apiVersion) !== 'networking.k8s.io') return [];
  const types = resolve(result, POLICY_TYPES);
  const deniesAll = Array.isArray(types) && types.includes('Egress') && !resolves(result, EGRESS);
  if (!deniesAll || has(setOf(declared), POLICY_TYPES)) return [];
  return leftovers.filter((path) => startsWith(path, EGRESS));
}
