// What must hold of `migrate --now`. Shares no code with src/.
import assert from 'node:assert/strict';
import { isDeepStrictEqual } from 'node:util';
import { contentOf } from '../../changes.js';
import { LIVE_CONTROLLER } from '../author.js';
import { DEPLOYERS } from '../deployers.js';
import {
  entriesOf,
  fieldsOf,
  isRefused,
  realChanges,
  restorable,
  valueAt,
  withoutAllocations,
} from '../inspect.js';
import { ATOMIC, isMap, partsOf } from '../../overlay.js';
import { MACHINE_CRD } from '../kinds/machine.js';
import { GROUNDS } from './evidence.js';
import { TWIN, wasDealtWith } from './play.js';

const OF_ANY = {
  'a second run writes nothing'({ deleted, rerun }) {
    assert.deepEqual(rerun, deleted);
  },
};

const OF_THE_UNWRITTEN = {
  'it is left alone'({ before, deleted }) {
    assert.deepEqual(deleted, before);
  },
};

const OF_THE_PASSED_OVER = {
  'its history bears out why it was passed over'(record) {
    const outcome = outcomeOf(record);
    assert.ok(GROUNDS[outcome]?.(record), `${outcome}: ${JSON.stringify(record.reports.now)}`);
  },
};

const OF_THE_DEALT_WITH = {
  'it ends where a handover and a reconcile end'(record) {
    if (!isComparable(record)) return;
    assert.ok(!isRefused(record.twin.reconciled), record.twin.reconciled.message);
    assert.ok(!isRefused(record.reconciled), record.reconciled.message);
    const { ours, theirs } = endsOf(record);
    assert.deepEqual(ours, except(theirs, resetsLeftOut(record)));
  },
};

const OF_THE_WRITTEN = {
  'nothing that Git declares is removed'({ history, object, last, git, before, deleted }) {
    const { mark, keepsRecord } = DEPLOYERS[history.deployer];
    for (const manifest of keepsRecord ? [last, git] : [git])
      assert.deepEqual(losses(withStoredNames(mark(object, manifest)), before, deleted), []);
  },

  // Without a record, this is all that is known of a commit that Git has moved on from.
  "no value of the deployer's last apply changes"({ history, before, deleted }) {
    const { manager, isClientSide } = DEPLOYERS[history.deployer];
    if (!isClientSide)
      assertValuesStay(before, deleted, (name, { operation }) => name === manager && operation === 'Apply');
  },

  "no live manager's value changes"({ before, deleted }) {
    assertValuesStay(before, deleted, (manager) => manager === LIVE_CONTROLLER);
  },

  'the deployer finds nothing left to delete'({ last, git, before, unmigrated, deleted, reconciled }) {
    if (git !== last || isRefused(unmigrated) || realChanges(before, unmigrated).length > 0) return;
    assert.ok(!isRefused(reconciled), reconciled.message);
    assert.deepEqual(comparable(deleted, reconciled), []);
  },

  'undo restores every value'({ before, undone, reports }) {
    // It is clean where all that went was a Secret's annotation.
    assert.ok(
      ['restored', 'clean'].includes(reports.undo.status),
      `${reports.undo.status}, ${reports.undo.reason}`,
    );
    assert.deepEqual(contentOf(restorable(undone)), contentOf(restorable(before)));
  },
};

export function checksFor(record) {
  if (!record.last) return {};
  return {
    ...(record.reports.now.status === 'migrated' ? OF_THE_WRITTEN : OF_THE_UNWRITTEN),
    ...(wasDealtWith(record) ? OF_THE_DEALT_WITH : OF_THE_PASSED_OVER),
    ...OF_ANY,
  };
}

export function tally(record, count) {
  const { history, last, before, deleted } = record;
  if (!last) return count('never deployed, and so not judged');
  const outcome = outcomeOf(record);
  count(`outcome: ${outcome}`);
  if (history.former) count(`moved between deployers: ${outcome}`);
  if (!wasDealtWith(record)) return;
  count(`values deleted under ${history.deployer}`, realChanges(before, deleted).length);
  if (!isComparable(record) || [record.reconciled, record.twin.reconciled].some(isRefused)) return;
  if (resetsLeftOut(record).length > 0) count('deleted less than its twin, to keep a default');
  else if (mapsOnlyNowEmpties(record).length > 0) count('emptied a map that no apply can empty');
  else count('equal to its twin');
}

function outcomeOf({ reports }) {
  const { status, deferred, reason } = reports.now;
  if (deferred) return `deferred as ${deferred}`;
  return status === 'skipped' ? `skipped as ${reason}` : status;
}

function assertValuesStay(before, after, isOwner) {
  for (const path of fieldsOf(entriesOf(before, isOwner))) {
    const was = valueAt(before, path);
    if (typeof was !== 'object') assert.equal(valueAt(after, path), was, path.join(' '));
  }
}

/**
 * What has changed in the object, and in its twin. An apply that prunes the last key of a map which Git declares as
 * `{}` drops that map, and only the next apply puts it back, so the twin may need both.
 */
function endsOf(record) {
  const { before, reconciled, twin } = record;
  const apart = mapsOnlyNowEmpties(record);
  const changes = (from, to) =>
    comparable(from, to).filter(({ path }) => !apart.some((map) => path.startsWith(`${map}.`)));
  const ours = changes(before, reconciled);
  const isSettled = !isRefused(twin.settled) && isDeepStrictEqual(ours, changes(twin.before, twin.settled));
  return { ours, theirs: changes(twin.before, isSettled ? twin.settled : twin.reconciled) };
}

/**
 * Where the schema forbids that dropped map to be null, the apply is refused, so a handover has to hold its keys.
 * These are the maps of that kind which `--now` has left just as Git declares them, and which the twin has not.
 */
function mapsOnlyNowEmpties({ git, reconciled, twin }) {
  if (git.kind !== 'Machine') return [];
  const mapsIn = (declared, ours, theirs, schema, path) => {
    if (![declared, ours, theirs].every(isMap)) return [];
    if (isEmpty(declared)) return isEmpty(ours) && !isEmpty(theirs) && !schema?.nullable ? [path] : [];
    return Object.keys(declared).flatMap((name) => {
      const inner = schema?.properties?.[name] ?? schema?.additionalProperties;
      return inner ? mapsIn(declared[name], ours[name], theirs[name], inner, `${path}.${name}`) : [];
    });
  };
  return mapsIn(git, reconciled, twin.reconciled, MACHINE_CRD.spec.versions[0].schema.openAPIV3Schema, '');
}

/** What has to stay, or cannot come, while the field named first keeps its value. */
const TIED_TO = {
  '.spec.strategy.type': /^\.spec\.strategy\.rollingUpdate$/,
  '.spec.updateStrategy.type': /^\.spec\.updateStrategy\.rollingUpdate$/,
  '.spec.sessionAffinity': /^\.spec\.sessionAffinityConfig$/,
  '.spec.policyTypes': /^\.spec\.egress$/,
};

/**
 * A client-side deployer's writes own the server's defaults too, so a value that would come back different may be
 * one, and stays. These are the twin's changes that `--now` may leave out for that reason.
 */
function resetsLeftOut(record) {
  if (!DEPLOYERS[record.history.deployer].isClientSide) return [];
  const { ours, theirs } = endsOf(record);
  const leftOut = except(theirs, ours);
  const resets = leftOut.filter((change) => 'from' in change && 'to' in change);
  const isTied = ({ path }) => resets.some((reset) => TIED_TO[reset.path]?.test(path));
  return leftOut.filter((change) => resets.includes(change) || isTied(change));
}

const except = (changes, others) =>
  changes.filter((change) => !others.some((other) => isDeepStrictEqual(change, other)));

/**
 * What a client-side deployer's next commit drops is for its own sync, which the twin's apply is not. Nor is there an
 * end to compare where the server refuses the apply both with a handover and without one.
 */
function isComparable({ history, last, git, unmigrated, twin }) {
  if (DEPLOYERS[history.deployer].isClientSide && last !== git) return false;
  return !(isRefused(twin.reconciled) && isRefused(unmigrated));
}

/** Whether an apply leaves `[]` or nothing hangs on who owned the list, and means the same. */
const withoutEmptyLists = (object) =>
  JSON.parse(
    JSON.stringify(object, (_, value) => (Array.isArray(value) && isEmpty(value) ? undefined : value)),
  );

function comparable(before, after) {
  const changes = realChanges(withoutEmptyLists(before), withoutEmptyLists(after)).map(
    ({ path, from, to }) => ({
      path,
      from: withoutAllocations({ path, to: from }).to,
      to: withoutAllocations({ path, to }).to,
    }),
  );
  return JSON.parse(JSON.stringify(changes).replaceAll(TWIN, '').replaceAll(before.metadata.uid, 'uid'));
}

/** The paths that `declared` has, and whose value is not `after` what it was `before`. */
function losses(declared, before, after, path = '', isAtomic = false) {
  if (declared === null || before === undefined || isDeepStrictEqual(before, after)) return [];
  if (typeof declared !== 'object' || isAtomic) return isEmpty(declared) ? [] : [path];
  if (after === undefined && isEmpty(declared) && isEmpty(before)) return [path];
  const [was, is] = [partsOf(before), partsOf(after)];
  return [...partsOf(declared)].flatMap(([key, part]) =>
    losses(part, was.get(key), is.get(key), `${path}.${key}`, ATOMIC.includes(key)),
  );
}

const isEmpty = (value) => typeof value === 'object' && value !== null && Object.keys(value).length === 0;

function withStoredNames({ stringData, ...manifest }) {
  return stringData ? { ...manifest, data: { ...manifest.data, ...stringData } } : manifest;
}
