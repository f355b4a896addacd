// How the judges read an object. A path is a list of fieldsV1 keys. Shares no code with src/.
import assert from 'node:assert/strict';
import { changesBetween, comparableChanges, replacesPods } from '../changes.js';
import { identify, partsOf } from '../overlay.js';

export const isRefused = (answer) => answer instanceof Error;
export const entriesOf = (object, test) =>
  (object.metadata.managedFields ?? []).filter((entry) => test(entry.manager, entry));
export const realChanges = (before, after) =>
  changesBetween(before, after).filter((change) => !change.bookkeeping);

export function assertAsForecast({ changes, rollout, checked }, before, after) {
  const comparable = (all) => comparableChanges(all, before.kind).map(withoutAllocations);
  assert.deepEqual(comparable(changes), comparable(changesBetween(before, after)));
  assert.equal(rollout, replacesPods(before, after), 'rollout');
  assert.equal(checked, 'server');
}

/** The server draws a new node port at random, in a dry run as in the real one. */
export function withoutAllocations(change) {
  const text = JSON.stringify(change.to)?.replace(/"nodePort":[^,}]+/g, '"nodePort":0');
  return { ...change, to: text && (change.path.endsWith('.nodePort') ? 0 : JSON.parse(text)) };
}

/** A Secret's annotations can hold its values, so no journal has them. */
export function restorable(object) {
  if (object.kind !== 'Secret') return object;
  return { ...object, metadata: { ...object.metadata, annotations: undefined } };
}

function leavesOf(trie, path = []) {
  const steps = Object.keys(trie).filter((step) => step !== '.');
  return steps.length === 0 ? [path] : steps.flatMap((step) => leavesOf(trie[step], [...path, step]));
}

export function valueAt(object, path) {
  return path.reduce((value, step) => {
    if (step.startsWith('f:'))
      return Object.hasOwn(value ?? {}, step.slice(2)) ? value[step.slice(2)] : undefined;
    const wanted = JSON.parse(step.slice(2));
    const hasKeys = (item) => Object.entries(wanted).every(([name, key]) => item[name] === key);
    return value?.find((item) => (step.startsWith('v:') ? item === wanted : hasKeys(item)));
  }, object);
}

/** The fields that these entries own. */
export const fieldsOf = (entries) => entries.flatMap(({ fieldsV1 }) => leavesOf(fieldsV1));

export const startsWith = (path, start) => start.every((key, index) => key === path[index]);
export const overlaps = (a, b) => startsWith(a, b) || startsWith(b, a);

/** An empty map or list declares no value. */
export const isHollow = (value) =>
  value === null || (typeof value === 'object' && Object.keys(value).length === 0);

/** A manifest may leave out a list key that has a default. */
export function declares(manifest, path) {
  const partAt = (value, key) =>
    partsOf(value).get(key.startsWith('f:') ? key.slice(2) : identify(JSON.parse(key.slice(2))));
  return path.reduce(partAt, manifest) !== undefined;
}

/** A copy of the object without what is at this path. */
export function without(object, path) {
  const copy = structuredClone(object);
  const [parent, last] = [valueAt(copy, path.slice(0, -1)), path.at(-1)];
  if (Array.isArray(parent)) parent.splice(parent.indexOf(valueAt(parent, [last])), 1);
  else delete parent[last.slice(2)];
  return copy;
}

/** Such as `.spec.containers[web].image`. */
export function nameOf(path) {
  const nameOfKey = (key) =>
    key.startsWith('f:') ? `.${key.slice(2)}` : `[${identify(JSON.parse(key.slice(2)))}]`;
  return path.map(nameOfKey).join('');
}
