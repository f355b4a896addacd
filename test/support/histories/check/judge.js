// What must hold of `check` and its remedies. Shares no code with src/.
import assert from 'node:assert/strict';
import { isDeepStrictEqual } from 'node:util';
import { contentOf } from '../../changes.js';
import { LIVE_CONTROLLER } from '../author.js';
import { DEPLOYERS } from '../deployers.js';
import {
  assertAsForecast,
  declares,
  entriesOf,
  fieldsOf,
  isHollow,
  isRefused,
  nameOf,
  startsWith,
  valueAt,
} from '../inspect.js';

const liveEntries = (object) => entriesOf(object, (manager) => manager === LIVE_CONTROLLER);

/** The entries that a dropped field may stay for. Beside a pipeline, a server-side kubectl may be a second one. */
function sharingEntries({ history, before }) {
  const isPipeline = (manager, { operation }) =>
    DEPLOYERS[history.deployer].isInferred && manager === 'kubectl' && operation === 'Apply';
  return [...liveEntries(before), ...entriesOf(before, isPipeline)];
}

const OF_THE_CHECK = {
  'check writes nothing'({ before, checked }) {
    assert.deepEqual(checked, before);
  },

  'the verdict is what the apply does'(record) {
    const { apply, status, reason } = record.reports.check;
    const [verdict, evidence] = outcomeOf(record, record.unremedied);
    const said = apply ? JSON.stringify(apply) : `${status} (${reason})`;
    assert.ok(apply?.verdict === verdict, `${verdict} ${evidence}, but check says ${said}`);
    if (verdict !== 'passes') assert.notEqual(status, 'clean');
  },

  'a dropped item that a live manager holds is named'(record) {
    const answer = record.applied ?? record.unremedied;
    if (isRefused(answer)) return;
    const { held = [] } = (record.reports.recheck ?? record.reports.check).apply;
    if (leftBehind(record, answer).some((path) => isInHeldItem(record, path)))
      assert.ok(
        sharingEntries(record).some((entry) => held.some(({ manager }) => manager === entry.manager)),
        JSON.stringify(held),
      );
  },

  'every conflict is a blocker'({ unremedied, reports }) {
    if (!isConflict(unremedied)) return;
    const blockers = reports.check.apply.blockers.map(({ path }) => path);
    for (const { field } of unremedied.body.details.causes)
      assert.ok(blockers.includes(field), `${field} is not among ${blockers}`);
  },

  'there is a remedy, or a reason for none and a hint'(record) {
    const { apply, remedy, hint } = record.reports.check;
    if (apply.verdict === 'passes' || fightsController(record)) assert.equal(remedy, undefined);
    if (apply.verdict === 'passes' || remedy) return;
    assert.ok(hint, 'no hint');
    assert.ok(reasonForNoRemedy(record), `${JSON.stringify(apply)}: ${hint}`);
  },
};

const OF_THE_REMEDY = {
  'the remedy is carried out, and changes no content'({ before, remedied, reports }) {
    const { status, reason } = reports.remedy ?? {};
    assert.ok(status === 'migrated', `${reports.check.remedy.command}: ${status}, ${reason}`);
    assert.deepEqual(contentOf(remedied), contentOf(before));
  },

  'a live manager loses only fields that the apply then deletes, and only if it was refused'(record) {
    const { before, remedied, unremedied, applied } = record;
    const kept = fieldsOf(liveEntries(remedied));
    const lost = fieldsOf(liveEntries(before)).filter((path) => !kept.some((each) => startsWith(each, path)));
    if (lost.length === 0) return assert.deepEqual(liveEntries(remedied), liveEntries(before));
    assert.ok(isRefused(unremedied), `the apply was accepted, yet it lost ${lost.map(nameOf)}`);
    assert.deepEqual(lost.filter((path) => valueAt(applied, path) !== undefined).map(nameOf), []);
    assert.ok(record.reports.check.remedy.args.includes(LIVE_CONTROLLER), 'the remedy does not name it');
  },

  'the apply then passes, as check says'(record) {
    const [verdict, evidence] = outcomeOf(record, record.applied);
    assert.ok(verdict === 'passes', `${verdict} ${evidence} after ${record.reports.check.remedy.command}`);
    const { apply } = record.reports.recheck;
    assert.ok(apply?.verdict === 'passes', JSON.stringify(apply));
  },

  "the remedy's forecast is exact"({ before, applied, reports }) {
    assertAsForecast(reports.remedy.forecast, before, applied);
  },
};

export function checksFor({ last, reports }) {
  if (!last) return {};
  return reports.check?.remedy ? { ...OF_THE_CHECK, ...OF_THE_REMEDY } : OF_THE_CHECK;
}

export function tally(record, count) {
  if (!record.last) return count('with no entry of their deployer, and so not judged');
  const { apply, remedy, basis, inferred } = record.reports.check ?? {};
  count(`verdict ${apply?.verdict}`);
  count(`deployer ${record.history.deployer}`);
  count(`basis ${basis}`);
  count('inferred', inferred === true);
  count('remedies', remedy !== undefined);
  if (remedy) count(`remedy for ${apply.verdict}`);
  else if (apply?.verdict !== 'passes') count(`no remedy: ${reasonForNoRemedy(record)}`);
}

const isConflict = (answer) => isRefused(answer) && answer.status === 409;
const fightsController = (record) =>
  isConflict(record.unremedied) &&
  record.unremedied.body.details.causes.some(({ message }) =>
    // The server names a manager's API version or subresource after it, unless it applies to the object itself.
    sharingEntries(record).some(({ manager }) =>
      manager === LIVE_CONTROLLER ? message.includes(`"${manager}"`) : message.endsWith(`"${manager}"`),
    ),
  );

function reasonForNoRemedy(record) {
  const { history, atBest } = record;
  if (fightsController(record)) return 'a live manager';
  if (isRefused(atBest)) return 'the manifest is at fault';
  if (history.ref.kind === 'Secret' && history.deployer.startsWith('helm'))
    return "a Secret's data under Helm";
  return undefined;
}

/** `[verdict, evidence]`, from the server's answer to the apply. */
function outcomeOf(record, answer) {
  if (isRefused(answer)) return [isConflict(answer) ? 'conflict' : 'refused', answer.body.message];
  const stuck = leftBehind(record, answer).filter((path) => !isInHeldItem(record, path));
  return stuck.length > 0 ? ['stuck', stuck.map((path) => path.join(' ')).join(', ')] : ['passes', ''];
}

/** What the last manifest declared and the next one drops, and that is still there after the apply. */
function leftBehind({ history, last, before, afresh }, result) {
  const isApplier = (manager, { operation }) =>
    manager === DEPLOYERS[history.deployer].manager && operation === 'Apply';
  const storedFieldsOf = (entries) => fieldsOf(entries).map(stored);
  const declaredIn = (object) => storedFieldsOf(entriesOf(object, isApplier));

  // Without a record, all that is known of the last manifest is what the applier still owns.
  const declared = declaredIn(history.deployer === 'helm-4' ? last.answer : before);
  const excused = [
    ...declaredIn(result),
    ...storedFieldsOf(sharingEntries({ history, before })),
    ['f:spec', 'f:replicas'],
  ];
  // What was the applier's alone has been pruned. Unless it has a second name, only a default can be there now.
  const isAmong = (paths, path) => paths.some((other) => isDeepStrictEqual(other, path));
  const isFilledInAgain = (path) =>
    isAmong(declaredIn(before), path) &&
    !isAmong(storedFieldsOf(entriesOf(result, () => true)), path) &&
    !path.some((key) => Object.values(STORED_AS).includes(key));
  return declared.filter((path) => {
    const value = valueAt(result, path);
    if (value === undefined || isHollow(value)) return false;
    if (typeof value !== 'object' && value !== valueAt(before, path)) return false;
    if (!Array.isArray(value) && [last.answer, last.body].some((sent) => isHollow(valueAt(sent, path))))
      return false;
    if (goesWithFluxTakeover(history, before, path)) return false;
    if (excused.some((other) => startsWith(other, path)) || isFilledInAgain(path)) return false;
    return isRefused(afresh) || !isDeepStrictEqual(value, valueAt(afresh, path));
  });
}

/** The player sends a bare apply. The real Flux then also takes over kubectl's entries, and prunes what only they have. */
function goesWithFluxTakeover({ deployer }, before, path) {
  const hasSecondName =
    before.kind === 'Secret' ? path[0] === 'f:data' : path.includes('f:serviceAccountName');
  if (deployer !== 'flux' || hasSecondName) return false;
  const others = entriesOf(before, (manager) => manager !== DEPLOYERS.flux.manager);
  const owners = others.filter((entry) => fieldsOf([entry]).some((leaf) => startsWith(leaf, path)));
  return (
    owners.length > 0 &&
    owners.every(({ manager, subresource }) => manager.startsWith('kubectl') && !subresource)
  );
}

/** A list item goes whole, so a live manager's field in one that Git has dropped holds all of it. */
function isInHeldItem({ history, before, git }, path) {
  const theirs = fieldsOf(sharingEntries({ history, before }));
  const items = path.flatMap((key, depth) => (key.startsWith('k:') ? [path.slice(0, depth + 1)] : []));
  return items.some((item) => !declares(git, item) && theirs.some((leaf) => startsWith(leaf, item)));
}

/** A field that has two names, under the one that the server stores. */
const STORED_AS = { 'f:stringData': 'f:data', 'f:serviceAccount': 'f:serviceAccountName' };
const stored = (path) => path.map((key) => STORED_AS[key] ?? key);
