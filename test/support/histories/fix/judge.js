// What must hold of `fix --take-edits` and the deploy after it. Shares no code with src/.
import assert from 'node:assert/strict';
import { changesBetween, overlap, replacesPods } from '../../changes.js';
import { LIVE_CONTROLLER } from '../author.js';
import { DEPLOYERS } from '../deployers.js';
import { declares, entriesOf, fieldsOf, isHollow, isRefused, realChanges, valueAt } from '../inspect.js';
import { mayStay, parentOf } from './may-stay.js';
import { waitsForDeploy } from './play.js';

/** What the server draws anew for each object. */
const DRAWN =
  /^\.status|^\.metadata\.(uid|creationTimestamp)$|(clusterIPs?|[nN]odePort|controller-uid|job-name)$/;

const isBlocked = ({ apply, status, stillBlocked }) =>
  apply !== undefined && apply.verdict !== 'passes' && (status !== 'migrated' || stillBlocked === true);

const OF_THE_FIX = {
  'the deploy passes, unless fix said that it would not'({ deployed, reports: { fix } }) {
    assert.notEqual(fix.status, 'failed', fix.reason);
    if (isRefused(deployed)) assert.ok(isBlocked(fix), `${deployed.message}: ${JSON.stringify(fix)}`);
  },

  'what changes at once was shown'({ before, fixed, reports: { fix } }) {
    const shown = fix.status === 'migrated' && fix.forecast.now ? fix.forecast.changes : [];
    const unseen = realChanges(before, fixed).filter(
      ({ path }) => !shown.some((each) => overlap(each.path, path)),
    );
    assert.deepEqual(unseen, []);
  },
};

const OF_THE_RESULT = {
  'it differs from a fresh install only by what others own or a guard holds'(record) {
    const changes = realChanges(record.fresh, record.settled).filter(
      ({ path, from, to }) => !DRAWN.test(path) && ![from, to].every((value) => isHollow(value ?? null)),
    );
    const staying = changes.filter(mayStay(record));
    // A value that stays can rule out a default beside it, as `type: OnDelete` does `rollingUpdate`.
    const isRuledOut = ({ path, to }) =>
      to === undefined &&
      !JSON.stringify(record.git).includes(`"${path.split('.').at(-1)}":`) &&
      staying.some((each) => parentOf(each.path) === parentOf(path));
    assert.deepEqual(
      changes.filter((change) => !staying.includes(change) && !isRuledOut(change)),
      [],
    );
  },

  "a live manager's own values stay, unless the manifest has the field or had it"(record) {
    const { history, before, git, last } = record;
    // A client-side deployer replaces a custom resource's lists whole, whatever fix has done.
    const after =
      before.kind === 'Machine' && DEPLOYERS[history.deployer].isClientSide ? record.fixed : record.settled;
    const theirs = fieldsOf(entriesOf(before, (manager) => manager === LIVE_CONTROLLER));
    const isInManifest = (path) => [git, last].some((manifest) => mentions(manifest, path));
    const lost = theirs.filter(
      (path) =>
        !isInManifest(path) && valueAt(before, path) !== undefined && valueAt(after, path) === undefined,
    );
    assert.deepEqual(lost, []);
  },

  'the pods roll once, where the deployer prunes'({ before, fixed, deployed, history }) {
    if (DEPLOYERS[history.deployer].isClientSide || history.deployer === 'terraform') return;
    assert.ok(!(replacesPods(before, fixed) && replacesPods(fixed, deployed)));
  },
};

const OF_THE_UNDO = {
  'undo brings back what fix removed, unless the deploy has put something in its way'(record) {
    const { before, settled, undone, git, last, reports } = record;
    if (before.kind === 'Secret') return;
    const removed = [reports.fix, reports.again]
      .flatMap((report) => (report?.status === 'migrated' ? report.forecast.changes : []))
      .filter(({ byManifest, bookkeeping }) => !byManifest && !bookkeeping);
    const missing = changesBetween(before, undone).filter(
      (change) => !('to' in change) && removed.some(({ path }) => path === change.path),
    );
    const brought = git === last ? [] : realChanges(before, settled).filter((change) => 'to' in change);
    // A declared `value: ""` is stored as no value.
    const isBlanked = (path) => path.endsWith('.value') && JSON.stringify(git).includes('"value":""');
    // A port that comes back to a Service of the type NodePort would get a new one.
    const isInTheWay = ({ path }) =>
      isBlanked(path) ||
      brought.some((each) => overlap(parentOf(each.path), path)) ||
      (settled.spec?.type === 'NodePort' && path.startsWith('.spec.ports'));
    assert.deepEqual(
      missing.filter((change) => !isInTheWay(change)),
      [],
      JSON.stringify(reports.undo),
    );
    if (missing.length > 0)
      assert.ok(reports.undo.notRestored ?? reports.undo.status === 'failed', 'undo has not said so');
  },
};

/** Whether the manifest has the value, or the list item that it lies in. */
function mentions(manifest, path) {
  const item = path.findLastIndex((key) => key.startsWith('k:'));
  return [path, ...(item < 0 ? [] : [path.slice(0, item + 1)])].some((each) => declares(manifest, each));
}

const isComparable = ({ settled, fresh, reports }) => settled && !isRefused(fresh) && !isBlocked(reports.fix);

export function checksFor(record) {
  if (!record.last) return {};
  return {
    ...OF_THE_FIX,
    ...(isComparable(record) && { ...OF_THE_RESULT, ...(record.undone && OF_THE_UNDO) }),
  };
}

export function tally(record, count) {
  if (!record.last) return;
  const { status, forecast, apply } = record.reports.fix;
  count(`deployer ${record.history.deployer}`);
  count('compared with a fresh install', Boolean(isComparable(record)));
  count('put off until the deploy', waitsForDeploy(record));
  if (status !== 'migrated') return;
  count('fixed');
  count(forecast.now ? 'deleted now' : 'handed over');
  count('unblocked', apply?.verdict !== 'passes' && !isBlocked(record.reports.fix));
}
