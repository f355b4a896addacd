// Finds the leftovers that a migration should have had deleted, and did not. Each one that stays needs a reason of its
// own, taken from the history, the rules of docs/guards.md or the server. Nothing that fieldmend reports is read.
import { isDeepStrictEqual } from 'node:util';
import { LAST_APPLIED } from '../../api.js';
import { EDITORS } from '../author.js';
import { decode } from '../codec.js';
import {
  declares,
  entriesOf,
  fieldsOf,
  isHollow,
  isRefused,
  nameOf,
  overlaps,
  startsWith,
  valueAt,
  without,
} from '../inspect.js';
import { OLD_DEPLOYERS, TARGET } from './generate.js';

/** What each guard holds among the fields that histories have. A pattern is tried on the kind and the path. */
const GUARDED = {
  lifecycle: /\.metadata\.finalizers|\.persistentVolumeReclaimPolicy$/,
  replicas: /\.spec\.replicas$/,
  restart: /\/restartedAt$/,
  injected: /\.caBundle$|^ServiceAccount\.secrets/,
  'volume-binding': /\.spec\.claimRef|\.pv\.kubernetes\.io\//,
  'secret-data': /^Secret\.(data|metadata\.annotations)/,
  exposure: /^Service\.spec\.(type|externalIPs|externalTrafficPolicy)$/,
  identity: /^ServiceAccount\.(imagePullSecrets|.*\/role-arn)/,
  protection: /^Ingress\.spec\.tls|\.securityContext|\.automountServiceAccountToken$/,
  paused: /\.spec\.suspend$|\.partition$/,
};

/** Resolves to the names of the leftovers that are still there `after` the reconcile, and have no reason to be. */
export async function missedLeftovers(record, after) {
  const { before, git, history } = record;
  const { stale, others } = ownership(record);
  const undeclared = (path) => valueAt(before, path) !== undefined && !declares(git, path);
  // What no step ever sent is a default.
  const wasSent = (path) => history.steps.some(({ body }) => declares(body, path));
  const leftovers = stale.filter(
    (path) => undeclared(path) && wasSent(path) && !isHollow(valueAt(before, path)),
  );
  if (mayBeOnlyPatched(record, leftovers)) return [];

  const held = [...others, ...stale.filter((path) => isHeld(record, after, path))].filter(undeclared);
  const missed = [];
  for (const path of leftovers) {
    if (!isDeepStrictEqual(valueAt(after, path), valueAt(before, path))) continue;
    const removed = await tryRemoval(record, after, path, held);
    if (!removed || isDeepStrictEqual(valueAt(removed, path), valueAt(after, path))) continue;
    if (valueAt(removed, path) === undefined || !looksLikeOldDefault(record, path)) missed.push(nameOf(path));
  }
  return missed;
}

/** The fields that the flags give to the migration, and those that they leave with their owners or with nobody. */
function ownership({ before, history: { flags, steps } }) {
  const isStale = (manager) =>
    OLD_DEPLOYERS.test(manager) || (flags.includes('--take-edits') && EDITORS.includes(manager));
  const stale = fieldsOf(entriesOf(before, isStale));
  const others = fieldsOf(entriesOf(before, (manager) => manager !== TARGET && !isStale(manager)));

  const owned = fieldsOf(entriesOf(before, () => true));
  const onceOwned = steps.flatMap(({ answer }) => (answer?.metadata ? entriesOf(answer, () => true) : []));
  const orphans = fieldsOf(onceOwned).filter((path) => !owned.some((other) => startsWith(other, path)));
  (flags.includes('--orphans') ? stale : others).push(...orphans);
  return { stale: distinct(stale), others };
}

const distinct = (paths) => [...new Map(paths.map((path) => [nameOf(path), path])).values()];

function isHeld(record, after, path) {
  const name = nameOf(path);
  const valuesOf = (flag) =>
    record.history.flags
      .filter((each) => each.startsWith(`${flag}=`))
      .map((each) => each.slice(flag.length + 1));
  if (valuesOf('--keep').some((kept) => isKeptBy(`.${kept}`, record.git, path))) return true;
  if (valuesOf('--take').some((taken) => name.startsWith(`.${taken}`))) return false;

  const isGuarded = ([rule, pattern]) =>
    !valuesOf('--unprotect').includes(rule) && pattern.test(after.kind + name);
  return Object.entries(GUARDED).some(isGuarded) || isHeldByNeighbour(record, after, path);
}

/** A `--keep` path holds what is beneath it, and all of an undeclared item that it leads into. */
function isKeptBy(kept, git, path) {
  const asTyped = (part) => {
    const name = nameOf(part).replace('/left]', ']');
    return kept.includes('containers[*]') ? name.replace(/containers\[\w+\]/, 'containers[*]') : name;
  };
  const items = path.map((_, index) => path.slice(0, index + 1)).filter(goesWhole);
  return (
    asTyped(path).startsWith(kept) ||
    items.some((item) => !declares(git, item) && kept.startsWith(asTyped(item)))
  );
}

/** The guards that go by what else is in the object. */
function isHeldByNeighbour({ before, git }, after, path) {
  const name = nameOf(path);
  if (name === '.rules') return before.aggregationRule !== undefined;
  if (name === '.spec.egress') return git.spec.policyTypes?.includes('Egress') ?? holdsType(after);
  if (name === '.spec.completions') return after.spec.completionMode === 'Indexed';
  if (name.includes('.env[A]')) return JSON.stringify(after.spec).includes('$(A)');

  const volume = /\.volumeMounts\[\/(\w+)\]/.exec(name)?.[1];
  if (!volume) return false;
  const volumePath = [...path.slice(0, path.indexOf('f:containers')), 'f:volumes', `k:{"name":"${volume}"}`];
  return valueAt(after, volumePath) !== undefined && !declares(git, volumePath);
}

const holdsType = ({ spec }) => spec.policyTypes.includes('Egress');

/** The evidence that `changed-default` goes by: the last-applied annotation lacks the field. */
function looksLikeOldDefault({ before, history }, path) {
  const lastApplied = before.metadata.annotations?.[LAST_APPLIED];
  if (!lastApplied || history.flags.includes('--unprotect=changed-default')) return false;
  return !declares(decode(lastApplied), path);
}

/** The rule of `partial-manifest`, which holds every leftover of an object. */
function mayBeOnlyPatched({ history, git }, leftovers) {
  const isWholeWorkload = git.spec?.template && git.spec.selector;
  if (isWholeWorkload || git.spec?.schedule || history.flags.includes('--unprotect=partial-manifest'))
    return false;
  const declared = Object.entries(git).filter(([name]) => !['apiVersion', 'kind', 'metadata'].includes(name));
  const count = leftovers.filter(([top]) => top !== 'f:metadata').length;
  return count >= 3 && count > countValues(Object.fromEntries(declared));
}

/** A list may be atomic, so it counts as one. */
function countValues(value) {
  if (isHollow(value)) return 0;
  if (typeof value !== 'object' || Array.isArray(value)) return 1;
  return Object.values(value).reduce((sum, part) => sum + countValues(part), 0);
}

/**
 * The server's answer to removing the value, alone or with an undeclared map around it. Undefined if every way to
 * remove it is refused, or takes something that is held.
 */
async function tryRemoval({ object, git }, after, path, held) {
  for (let depth = 1; depth <= path.length; depth++) {
    const part = path.slice(0, depth);
    if (declares(git, part)) continue;
    if (!held.some((other) => overlaps(other, part))) {
      const answer = await object.tryContent(without(after, part));
      if (!isRefused(answer)) return answer;
    }
    if (goesWhole(part)) break;
  }
  return undefined;
}

/** A list item goes whole or not at all, and so does a key of a map that has no fixed fields. */
export const goesWhole = (path) =>
  !path.at(-1).startsWith('f:') || /^\.spec\.(values|zones)\../.test(nameOf(path));
