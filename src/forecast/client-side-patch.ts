import { getField, isObject, jsonEqual, type Json, type JsonObject } from '../model/json/value.js';
import type { KubeObject } from '../model/object/object.js';
import { hasGoType } from '../model/ownership/versions.js';

/** A strategic merge patch for a built-in kind, and a JSON merge patch for any other. */
export interface MergePatch {
  isStrategic: boolean;
  body: JsonObject;
}

/** The lists that a strategic merge patch merges, with the field that identifies an item. It replaces all others. */
const MERGE_KEYS = new Map(
  Object.entries({
    containers: 'name',
    env: 'name',
    hostAliases: 'ip',
    imagePullSecrets: 'name',
    initContainers: 'name',
    matchConditions: 'name',
    ownerReferences: 'uid',
    resourceClaims: 'name',
    schedulingGates: 'name',
    secrets: 'name',
    topologySpreadConstraints: 'topologyKey',
    variables: 'name',
    volumeDevices: 'devicePath',
    volumeMounts: 'mountPath',
    volumes: 'name',
    webhooks: 'name',
  }),
);

/** These hold one of several alternatives, so a patch clears whatever in them the manifest does not name. */
const KEEP_ONLY_DECLARED = ['strategy', 'volumes', 'resourceClaims'];

/**
 * What a client-side deployer sends: whatever `next` declares and `live` lacks, and the deletion of whatever `last`
 * declared and `next` does not. Undefined if there is nothing to send.
 *
 * Helm `ignoresDrift` in a custom resource: it compares its two manifests, and does not look at the live object. It has
 * the Go type of a CRD, which it therefore merges like any built-in kind.
 */
export function clientSidePatch(
  { live, last, next }: { live: KubeObject; last?: KubeObject; next: KubeObject },
  { ignoresDrift = false } = {},
): MergePatch | undefined {
  const isStrategic = hasGoType(next.apiVersion);
  const isCustom = !isStrategic && next.kind !== 'CustomResourceDefinition';
  const base = ignoresDrift && isCustom ? (last ?? live) : live;
  const patcher = new Patcher(isStrategic ? next.kind : undefined, isStrategic || ignoresDrift);
  const changes = patcher.changes('', base, { ...next, apiVersion: base.apiVersion });
  const body = patcher.combine('', patcher.deletions('', last, next), changes);
  return isObject(body) ? { isStrategic, body } : undefined;
}

/** Each method takes the name of the field that holds the values, and gives undefined for an empty patch. */
class Patcher {
  constructor(
    /** That of a built-in object. Any other's lists are all replaced whole. */
    private readonly kind: string | undefined,
    /** A null in the manifest deletes the live value, even one that the last manifest did not have. */
    private readonly sendsNulls: boolean,
  ) {}

  /** What sets the values of `wanted`, and removes nothing. */
  changes(name: string, now: Json | undefined, wanted: Json): Json | undefined {
    if (jsonEqual(now ?? null, wanted) || (wanted === null && !this.sendsNulls)) return undefined;
    if (this.kind === 'PodDisruptionBudget' && name === 'selector' && isObject(wanted))
      return { ...wanted, $patch: 'replace' };
    if (isObject(now) && isObject(wanted)) return this.mapChanges(name, now, wanted);

    const key = this.mergeKeyOf(name);
    if (!key || !Array.isArray(now) || !Array.isArray(wanted)) return wanted;
    const items = paired(key, wanted, now).map(([item, existing]) =>
      existing === undefined ? item : withKey(key, item, this.changes(name, existing, item)),
    );
    return listOf(items);
  }

  /** What removes the values that `was` has and `wanted` lacks. */
  deletions(name: string, was: Json | undefined, wanted: Json | undefined): Json | undefined {
    if (was === undefined) return undefined;
    if (wanted === undefined || (wanted === null && was !== null)) return null;
    if (isObject(was) && isObject(wanted)) {
      return mapOf(
        Object.entries(was).map(([field, old]) => [
          field,
          this.deletions(field, old, getField(wanted, field)),
        ]),
      );
    }

    const key = this.mergeKeyOf(name);
    if (!key || !Array.isArray(was) || !Array.isArray(wanted)) return undefined;
    const items = paired(key, was, wanted).map(([old, item]) =>
      withKey(key, old, item === undefined ? { $patch: 'delete' } : this.deletions(name, old, item)),
    );
    return listOf(items);
  }

  /** One patch that does the work of both. */
  combine(name: string, first: Json | undefined, second: Json | undefined): Json | undefined {
    if (first === undefined) return second;
    if (second === undefined) return first;
    if (isObject(first) && isObject(second)) {
      const fields = Object.keys({ ...first, ...second });
      return mapOf(
        fields.map((each) => [each, this.combine(each, getField(first, each), getField(second, each))]),
      );
    }

    const key = this.mergeKeyOf(name);
    if (!key || !Array.isArray(first) || !Array.isArray(second)) return second;
    const items = [...first];
    for (const item of second) {
      const at = items.findIndex((other) => haveSameKey(key, item, other));
      if (at < 0) items.push(item);
      else items[at] = this.combine(name, items[at], item) ?? item;
    }
    return items;
  }

  private mapChanges(name: string, now: JsonObject, wanted: JsonObject): JsonObject | undefined {
    const fields: [string, Json | undefined][] = [];
    for (const [field, value] of Object.entries(wanted)) {
      const [existing, key] = [getField(now, field), this.mergeKeyOf(field)];
      const change = this.changes(field, existing, value);
      fields.push([field, change]);
      if (!key || !Array.isArray(existing) || !Array.isArray(value) || value.length === 0) continue;
      const order = (list: Json[]) => list.map((item) => withKey(key, item, {}) ?? null);
      if (change !== undefined || !jsonEqual(order(existing), order(value)))
        fields.push([`$setElementOrder/${field}`, order(value)]);
    }

    const declared = Object.keys(wanted).filter((field) => wanted[field] !== null);
    const hasOthers = Object.keys(now).some((field) => !declared.includes(field));
    const clearsOthers = this.kind !== undefined && KEEP_ONLY_DECLARED.includes(name) && declared.length > 0;
    if (clearsOthers && hasOthers) fields.push(['$retainKeys', declared.sort()]);
    return mapOf(fields);
  }

  private mergeKeyOf(list: string): string | undefined {
    const { kind } = this;
    if (kind === undefined || kind === 'EndpointSlice') return undefined;
    if (list === 'imagePullSecrets' && kind === 'ServiceAccount') return undefined;
    if (list === 'ports') return kind === 'Service' ? 'port' : 'containerPort';
    return MERGE_KEYS.get(list);
  }
}

/**
 * Each item, with the other list's item of the same key. Several items can share a key, as a TCP and a UDP port do.
 * kubectl then takes them from the last one back, although that can pair the wrong ones.
 */
function paired(key: string, items: Json[], others: Json[]): [Json, Json | undefined][] {
  const unpaired = [...others];
  const rank = (item: Json) => items.findIndex((other) => haveSameKey(key, item, other));
  return items
    .toReversed()
    .sort((a, b) => rank(a) - rank(b))
    .map((item) => {
      const at = unpaired.findLastIndex((other) => haveSameKey(key, item, other));
      return [item, at < 0 ? undefined : unpaired.splice(at, 1)[0]];
    });
}

function haveSameKey(key: string, a: Json, b: Json): boolean {
  return jsonEqual(getField(a, key), getField(b, key));
}

/** The patch of a list item, which must name that item. */
function withKey(key: string, item: Json, patch: Json | undefined): Json | undefined {
  return isObject(patch) ? { ...patch, [key]: getField(item, key) ?? null } : patch;
}

function mapOf(fields: [string, Json | undefined][]): JsonObject | undefined {
  const present = fields.filter((pair): pair is [string, Json] => pair[1] !== undefined);
  return present.length > 0 ? Object.fromEntries(present) : undefined;
}

function listOf(items: (Json | undefined)[]): Json[] | undefined {
  const present = items.filter((item) => item !== undefined);
  return present.length > 0 ? present : undefined;
}
