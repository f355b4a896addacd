// What must hold of `fix --take-edits` and the deploy after it. Shares no code with src/.
import assert from 'node:assert/strict';
import { changesBetween, replacesPods } from '../../changes.js';
import { LIVE_CONTROLLER } from '../author.js';
import { DEPLOYERS } from '../deployers.js';
import { declares, entriesOf, fieldsOf, isHollow, isRefused, realChanges, valueAt } from '../inspect.js';
import { waitsForDeploy } from './play.js';

/** What the server draws anew for each object. */
const DRAWN =
  /^\.status|^\.metadata\.(uid|creationTimestamp)$|(clusterIPs?|[nN]odePort|controller-uid|job-name)$/;

const overlap = (a, b) => a.startsWith(b) || b.startsWith(a);
const parentOf = (path) => path.replace(/\.[^.]*$/, '');
const hasName = (manifest, path) => JSON.stringify(manifest).includes(`"${path.split('.').at(-1)}":`);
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
  'it differs from a fresh install only by what the report said would stay'(record) {
    const { fresh, settled, reports } = record;
    const { fields, apply } = reports.again ?? reports.fix;
    const said = [
      ...fields.filter(({ action, heldBy }) => action !== 'take' || heldBy),
      ...(apply?.held ?? []),
    ];
    const rest = realChanges(fresh, settled).filter(
      ({ path, from, to }) =>
        !DRAWN.test(path) &&
        ![from, to].every((value) => isHollow(value ?? null)) &&
        !said.some((each) => overlap(each.path, path.replace(/serviceAccountName$/, 'serviceAccount'))),
    );
    // A value that stays can rule out a default beside it, as `type: OnDelete` does `rollingUpdate`, or bring one.
    const isRuledOut = ({ path, to }) =>
      to === undefined &&
      !hasName(record.git, path) &&
      said.some((each) => parentOf(each.path) === parentOf(path));
    const isBroughtAlong = ({ path, to }) =>
      path === '.spec.externalTrafficPolicy' && to === 'Cluster' && settled.spec.externalIPs;
    assert.deepEqual(
      rest.filter((change) => !isRuledOut(change) && !isBroughtAlong(change)),
      [],
      JSON.stringify({ rest, said: said.map(({ path }) => path), apply }),
    );
  },

  "a live manager's own values stay, unless the manifest has the field or had it"({
    before,
    settled,
    git,
    last,
  }) {
    const theirs = fieldsOf(entriesOf(before, (manager) => manager === LIVE_CONTROLLER));
    const isInManifest = (path) => [git, last].some((manifest) => mentions(manifest, path));
    const lost = theirs.filter(
      (path) =>
        !isInManifest(path) && valueAt(before, path) !== undefined && valueAt(settled, path) === undefined,
    );
    assert.deepEqual(lost, []);
  },

  'the pods roll once, where the deployer prunes'({ before, fixed, deployed, history }) {
    if (DEPLOYERS[history.deployer].isClientSide || history.deployer === 'terraform') return;
    assert.ok(!(replacesPods(before, fixed) && replacesPods(fixed, deployed)));
  },
};

const OF_THE_UNDO = {
  'undo brings back what fix removed, or says that it cannot'({ before, settled, undone, reports }) {
    const { status, warnings = [] } = reports.undo;
    if (before.kind === 'Secret' || warnings.some((warning) => warning.includes('cannot be put back')))
      return;
    // The deploy has changed the Service's type, under which the old ports would be different ones.
    if (status === 'failed' && before.spec?.type !== settled.spec?.type) return;
    const removed = [reports.fix, reports.again]
      .flatMap((report) => (report?.status === 'migrated' ? report.forecast.changes : []))
      .filter(({ byManifest, bookkeeping }) => !byManifest && !bookkeeping);
    const missing = changesBetween(before, undone).filter(
      (change) => !('to' in change) && removed.some(({ path }) => path === change.path),
    );
    assert.deepEqual(missing, [], `${status}: ${JSON.stringify(reports.undo)}`);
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
