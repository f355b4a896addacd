// What changed between two reads of an object, named as a forecast names it. Shares no code with src/.
import { isDeepStrictEqual } from 'node:util';
import { LAST_APPLIED } from './api.js';

const isMap = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

/** An object less its ownership and the counters that move with any write. */
export function contentOf(object) {
  const content = structuredClone(object);
  for (const name of ['managedFields', 'resourceVersion', 'generation']) delete content.metadata[name];
  delete content.metadata.annotations?.['deprecated.daemonset.template.generation'];
  return content;
}

/** `[{ path, from, to, bookkeeping }]`, sorted by path. A deletion has no `to`, and an addition no `from`. */
export function changesBetween(before, after) {
  const tries = [before, after]
    .flatMap(({ metadata }) => metadata.managedFields ?? [])
    .map((e) => e.fieldsV1);
  return [...diff('', contentOf(before), contentOf(after), tries.filter(Boolean))].sort(byPath);
}

/**
 * Makes a forecast's changes and the real ones comparable: sorted, and without the values that a report may
 * withhold, which are a Secret's and bookkeeping's.
 */
export function comparableChanges(changes, kind) {
  const comparable = ({ path, from, to, bookkeeping = false }) => {
    const show = (value) => (value !== undefined && (bookkeeping || kind === 'Secret') ? '(a value)' : value);
    return { path, from: show(from), to: show(to), bookkeeping };
  };
  return changes.map(comparable).sort(byPath);
}

/** Whether the workload's controller replaces its pods for this change. */
export function replacesPods(before, { apiVersion, spec }) {
  if (apiVersion !== 'apps/v1' || spec.updateStrategy?.type === 'OnDelete') return false;
  const partition = spec.updateStrategy?.rollingUpdate?.partition;
  if (partition >= Math.max(before.spec.replicas, spec.replicas)) return false;
  return !isDeepStrictEqual(before.spec.template, spec.template);
}

const startsWith = (path, start) =>
  path === start || ['.', '['].some((next) => path.startsWith(start + next));

/** Whether two paths are the same, or one is inside the other. */
export const overlap = (a, b) => startsWith(a, b) || startsWith(b, a);

const byPath = (a, b) => (a.path < b.path ? -1 : 1);

/** `tries` are the fieldsV1 nodes at this path. They tell how a list's items are identified. */
function* diff(path, from, to, tries) {
  if (isDeepStrictEqual(from, to)) return;
  const members = membersOf(path, from, to, tries);
  if (!members) {
    const change = { path, from, to, bookkeeping: isBookkeeping(path, from ?? to) || undefined };
    yield Object.fromEntries(Object.entries(change).filter(([, value]) => value !== undefined));
    return;
  }
  for (const step of new Set([...members.from.keys(), ...members.to.keys()])) {
    yield* diff(path + step, members.from.get(step), members.to.get(step), members.triesAt(step));
  }
}

/** Both sides as maps from a path step to a value, or undefined where they are compared whole. */
function membersOf(path, from, to, tries) {
  const holdsBookkeeping = (map) =>
    isMap(map) && Object.entries(map).some(([key, value]) => isBookkeeping(`${path}.${key}`, value));
  if ((isMap(from) && isMap(to)) || holdsBookkeeping(from) || holdsBookkeeping(to)) {
    const fields = (map) => new Map(Object.entries(map ?? {}).map(([name, value]) => [`.${name}`, value]));
    const triesAt = (step) => tries.map((trie) => trie[`f:${step.slice(1)}`]).filter(Boolean);
    return { from: fields(from), to: fields(to), triesAt };
  }

  const sample = tries.flatMap(Object.keys).find((key) => /^[kv]:/.test(key));
  if (!Array.isArray(from) || !Array.isArray(to) || !sample) return undefined;
  const items = (list) => new Map(list.map((item) => [itemStep(item, sample), item]));
  return { from: items(from), to: items(to), triesAt: () => tries.flatMap(Object.values) };
}

function itemStep(item, sampleKey) {
  if (sampleKey.startsWith('v:')) return `[=${JSON.stringify(item)}]`;
  const keys = Object.keys(JSON.parse(sampleKey.slice(2))).sort();
  return `[${keys.map((key) => `${key}=${JSON.stringify(item[key])}`).join(',')}]`;
}

function isBookkeeping(path, value) {
  return (
    path === `.metadata.annotations.${LAST_APPLIED}` ||
    path.startsWith('.metadata.annotations.meta.helm.sh/') ||
    path === '.metadata.labels.helm.sh/chart' ||
    (path === '.metadata.labels.app.kubernetes.io/managed-by' && value === 'Helm')
  );
}
