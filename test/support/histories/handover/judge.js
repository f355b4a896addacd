// What must hold for every played history. Shares no code with src/.
import assert from 'node:assert/strict';
import { isDeepStrictEqual } from 'node:util';
import { changesBetween, contentOf } from '../../changes.js';
import { LIVE_CONTROLLER } from '../author.js';
import {
  assertAsForecast,
  entriesOf,
  isRefused,
  leavesOf,
  realChanges,
  restorable,
  valueAt,
} from '../inspect.js';
import { TARGET } from './generate.js';

const OLD_DEPLOYERS =
  /^(kubectl(-client-side-apply|-create|-last-applied)?|helm|argocd-.*|before-first-apply)$/;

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

  'the forecast is exact'({ before, reconciled, reports }) {
    assertAsForecast(reports.migrate.forecast, before, reconciled);
  },

  "no live manager's value changes"({ history, before, unmigrated, reconciled, git }) {
    if (history.flags.some((flag) => /^--(take=|unprotect=collateral)/.test(flag))) return;
    for (const path of liveEntries(before).flatMap(({ fieldsV1 }) => leavesOf(fieldsV1))) {
      const [was, is] = [valueAt(before, path), valueAt(reconciled, path)];
      // Git may override a value, and a map that is owned without its keys is not one.
      if (typeof was === 'object' || valueAt(git, path) !== undefined) continue;
      if (!isRefused(unmigrated) && valueAt(unmigrated, path) !== was) continue;
      if (isInsideWhatGitDropped(before, reconciled, path)) continue;
      assert.equal(is, was, path.join(' '));
    }
  },

  'verify says pending, then verified'({ before, reconciled, reports: { early, late } }) {
    const expected = realChanges(before, reconciled).length > 0 ? 'pending' : 'verified';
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
      // What Git has changed since stays, and may rule the old values out. Undo then has to say so.
      assert.match(reports.undo.reason, /refuses the old values|duplicate nodePort|a new node port/);
    } else if (!/cannot be put back/.test(reports.undo.warnings)) {
      assert.deepEqual(
        changesBetween(before, undone).filter((change) => !('to' in change)),
        [],
      );
    }
  },
};

/** Whether the reconcile would have changed nothing but for the migration. */
function isSettled({ before, unmigrated }) {
  return !isRefused(unmigrated) && isDeepStrictEqual(contentOf(unmigrated), contentOf(before));
}

export function checksFor(record) {
  const { before, migrated, unmigrated, reports } = record;
  const { status, reason } = reports.migrate ?? {};
  return status === 'migrated'
    ? CHECKS
    : {
        'an object is left alone, and fails only if its reconcile is refused anyway'() {
          assert.deepEqual(contentOf(migrated), contentOf(before));
          assert.deepEqual(migrated.metadata.managedFields, before.metadata.managedFields);
          assert.ok(status !== 'failed' || isRefused(unmigrated), reason);
          if (status !== 'failed' && status !== 'skipped') CHECKS['no old deployer is left'](record);
        },
      };
}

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

/** Those outside lists. */
function scalarPaths(value, path = []) {
  if (Array.isArray(value) || value === null) return [];
  if (typeof value !== 'object') return [path];
  return Object.entries(value).flatMap(([name, part]) => scalarPaths(part, [...path, `f:${name}`]));
}
