// What must hold for every played history. Shares no code with src/.
import assert from 'node:assert/strict';
import { isDeepStrictEqual } from 'node:util';
import { contentOf } from '../../changes.js';
import { ATOMIC, partsOf } from '../../overlay.js';
import { LIVE_CONTROLLER } from '../author.js';
import {
  assertAsForecast,
  declares,
  entriesOf,
  fieldsOf,
  isRefused,
  nameOf,
  realChanges,
  restorable,
  startsWith,
  valueAt,
} from '../inspect.js';
import { isTargeted, OLD_DEPLOYERS, TARGET } from './generate.js';
import { goesWhole } from './leftovers.js';

const liveEntries = (object) => entriesOf(object, (manager) => manager === LIVE_CONTROLLER);

const CHECKS = {
  'the migration changes no content and no live entry'({ before, migrated }) {
    assert.deepEqual(contentOf(migrated), contentOf(before));
    assert.deepEqual(liveEntries(migrated), liveEntries(before));
  },

  'no old deployer is left'({ migrated }) {
    assert.deepEqual(
      entriesOf(migrated, (manager) => OLD_DEPLOYERS.test(manager)),
      [],
    );
  },

  'a second run writes nothing'({ migrated, rerun, reports }) {
    assert.deepEqual(rerun, migrated);
    assert.notEqual(reports.rerun?.status, 'failed', reports.rerun?.reason);
  },

  'the reconcile succeeds'({ reconciled }) {
    assert.ok(!isRefused(reconciled), reconciled.message);
  },

  'every leftover goes, unless it has a reason to stay'({ missed }) {
    assert.deepEqual(missed, []);
  },

  'the forecast is exact'({ before, reconciled, reports }) {
    assertAsForecast(reports.migrate.forecast, before, reconciled);
  },

  "no live manager's value changes"({ history, before, unmigrated, reconciled, git }) {
    for (const path of fieldsOf(liveEntries(before))) {
      const [was, is] = [valueAt(before, path), valueAt(reconciled, path)];
      // Git may override a value, and a map that is owned without its keys is not one.
      if (typeof was === 'object' || valueAt(git, path) !== undefined) continue;
      if (!isRefused(unmigrated) && valueAt(unmigrated, path) !== was) continue;
      if (isInsideWhatGitDropped(before, reconciled, path)) continue;
      if (isReleased(history.flags, before, git, path)) continue;
      assert.equal(is, was, path.join(' '));
    }
  },

  'verify says pending, then verified'({ before, migrated, reconciled, reports: { early, late } }) {
    // A value that Git sets is no concern of the run, unless the run changed its owner.
    const claimsIn = (object) =>
      entriesOf(object, () => true).flatMap((entry) =>
        fieldsOf([entry]).map((path) => [entry.manager, entry.operation, nameOf(path)]),
      );
    const moved = inOnlyOne(claimsIn(before), claimsIn(migrated)).map(([, , name]) => name);
    const setByGit = fieldsOf(entriesOf(reconciled, (manager) => manager === TARGET)).map(nameOf);
    const touches = (names, { path }) => names.some((name) => isWithin(name, path) || isWithin(path, name));
    const isOfRun = (change) => !('to' in change) || !touches(setByGit, change) || touches(moved, change);
    const expected = realChanges(before, reconciled).some(isOfRun) ? 'pending' : 'verified';
    assert.ok(early.status === expected, `before the reconcile: ${early.status}, ${early.reason}`);
    assert.ok(late.status === 'verified', `after the reconcile: ${late.status}, ${late.reason}`);
  },

  'undo leaves what Git has set'({ git, reconciled, undone }) {
    for (const path of scalarPaths(git)) {
      assert.equal(valueAt(undone, path), valueAt(reconciled, path), path.join(' '));
    }
  },

  'undo brings the content back'(record) {
    const { reports } = record;
    const [before, undone, afterwards] = [record.before, record.undone, record.afterwards].map(restorable);
    if (isSettled(record)) {
      assert.notEqual(reports.undo.status, 'failed', reports.undo.reason);
      assert.deepEqual(contentOf(undone), contentOf(before));
      assert.ok(!isRefused(afterwards), afterwards.message);
      assert.deepEqual(contentOf(afterwards), contentOf(before));
    } else if (reports.undo.status === 'failed') {
      // What Git has changed since stays, and may rule the old values out.
      assert.ok(isRefused(record.atBest), `the server takes the old values, but: ${reports.undo.reason}`);
      assert.deepEqual(contentOf(record.undone), contentOf(record.reconciled));
    } else {
      assert.deepEqual(notBroughtBack(record), []);
    }
  },
};

/** A value need not come back if the reconcile changes it without a migration too, or if Git's rule it out. */
function notBroughtBack({ before, undone, unmigrated, atBest }) {
  const witnesses = [unmigrated, atBest].filter((answer) => !isRefused(answer));
  const isChangedIn = (object, { keys, value }) =>
    !isDeepStrictEqual(
      keys.reduce((part, key) => partsOf(part).get(key), object),
      value,
    );
  return valuesIn(contentOf(restorable(before)))
    .filter((leaf) => isChangedIn(undone, leaf) && !witnesses.some((object) => isChangedIn(object, leaf)))
    .map(({ keys }) => keys.join(' '));
}

function valuesIn(value, keys = []) {
  if (typeof value !== 'object' || ATOMIC.includes(keys.at(-1))) return [{ keys, value }];
  return [...partsOf(value)].flatMap(([key, part]) => valuesIn(part, [...keys, key]));
}

/** Whether the reconcile would have changed nothing but for the migration. */
function isSettled({ before, unmigrated }) {
  return !isRefused(unmigrated) && isDeepStrictEqual(contentOf(unmigrated), contentOf(before));
}

const OF_THE_UNWRITTEN = {
  'it is left alone'({ before, migrated }) {
    assert.deepEqual(contentOf(migrated), contentOf(before));
    assert.deepEqual(migrated.metadata.managedFields, before.metadata.managedFields);
  },

  'it has no target, or its reconcile is refused anyway, or it has nothing to hand over'(record) {
    const { status, reason } = record.reports.migrate ?? {};
    if (status === 'failed') return assert.ok(isRefused(record.unmigrated), reason);
    if (!isTargeted(record)) return;
    assert.notEqual(status, 'skipped', reason);
    CHECKS['no old deployer is left'](record);
    assert.deepEqual(record.missed ?? [], []);
  },
};

const isWithin = (name, outer) => name.startsWith(outer) && /^($|[.[])/.test(name.slice(outer.length));

function inOnlyOne(a, b) {
  const lacking = (some, others) =>
    some.filter((item) => !others.some((other) => isDeepStrictEqual(item, other)));
  return [...lacking(a, b), ...lacking(b, a)];
}

export const checksFor = ({ reports }) =>
  reports.migrate?.status === 'migrated' ? CHECKS : OF_THE_UNWRITTEN;

/** Decisions that the histories with this flag would not come to without it. */
const DECIDED_BY = {
  '--keep': ({ action, rule }) => action === 'keep' && !rule,
  '--take': (field) => field.action === 'take' && (field.class === 'edit' || isLeftoverReplicas(field)),
  '--unprotect': (field) => field.action === 'take' && isLeftoverReplicas(field),
};
const isLeftoverReplicas = (field) => field.class === 'leftover' && field.path === '.spec.replicas';

/** Counts what the history has exercised. */
export function tally(record, count) {
  const { status = 'clean', forecast, fields = [] } = record.reports.migrate ?? {};
  count(`status ${status}`);
  if (status !== 'migrated') return;
  count('changes forecast', forecast.changes.filter((change) => !change.bookkeeping).length);
  count('rollouts forecast', forecast.rollout);
  count('undo must be exact', isSettled(record));
  count('undo refused', record.reports.undo?.status === 'failed');
  for (const { action, rule } of fields) if (action === 'keep') count(`fields kept as ${rule ?? 'asked'}`);
  for (const [flag, isItsDoing] of Object.entries(DECIDED_BY)) {
    if (record.history.flags.some((given) => given.startsWith(`${flag}=`)))
      count(`fields decided by ${flag}`, fields.filter(isItsDoing).length);
  }
}

/** What the target alone applied goes when Git drops it, with or without a migration. The forecast shows it. */
function isInsideWhatGitDropped(before, reconciled, path) {
  let [trie] = entriesOf(before, (manager) => manager === TARGET).map(({ fieldsV1 }) => fieldsV1);
  return path.some((step, index) => {
    trie = trie?.[step];
    const isMember = trie !== undefined && ('.' in trie || Object.keys(trie).length === 0);
    return isMember && valueAt(reconciled, path.slice(0, index + 1)) === undefined;
  });
}

/** `--take` releases what is beneath its path, and `--unprotect collateral` what is inside a leftover. */
function isReleased(flags, before, git, path) {
  if (
    flags.some((flag) => flag.startsWith('--take=') && nameOf(path).startsWith(flag.replace('--take=', '.')))
  )
    return true;
  if (!flags.includes('--unprotect=collateral')) return false;
  const stale = fieldsOf(entriesOf(before, (manager) => OLD_DEPLOYERS.test(manager)));
  return path
    .map((_, depth) => path.slice(0, depth + 1))
    .some((part) => goesWhole(part) && !declares(git, part) && stale.some((leaf) => startsWith(leaf, part)));
}

/** Those outside lists. */
function scalarPaths(value, path = []) {
  if (Array.isArray(value) || value === null) return [];
  if (typeof value !== 'object') return [path];
  return Object.entries(value).flatMap(([name, part]) => scalarPaths(part, [...path, `f:${name}`]));
}
