// What must hold of a generated deploy. The truth comes from the ledger, the real programs and a fresh install, and
// never from what fieldmend says. Shares no code with src/.
import assert from 'node:assert/strict';
import { isDeepStrictEqual } from 'node:util';
import { LAST_APPLIED } from '../api.js';
import { changesBetween, overlap } from '../changes.js';
import { exercisedByReshaping, OF_THE_RESHAPING } from './reshaping.js';
import { exercisedByWholeObjects, OF_WHOLE_OBJECTS } from './whole-objects.js';
import { BASES, SETTINGS, valueOf } from './settings.js';

const KINDS = Object.keys(BASES);

/** What differs between any two installs. */
const OWN_TO_AN_INSTALL =
  /^\.status|^\.metadata\.(uid|creationTimestamp|namespace)$|clusterIPs?$|argocd\.argoproj\.io\/tracking-id$/;

const isAbout =
  ({ kind, path }) =>
  ({ setting }) =>
    setting.kind === kind && overlap(setting.name, path);
const describe = ({ setting, by, action }) => `${setting.kind} ${setting.name} (${action}, by ${by})`;

/** The server adds defaults to a value, so it is enough that the live one has all of it. */
function holds(live, value) {
  if (typeof value !== 'object' || Array.isArray(value)) return isDeepStrictEqual(live, value);
  return Object.entries(value).every(([key, part]) => holds(live?.[key], part));
}

const stands =
  (live) =>
  ({ setting, value }) =>
    holds(valueOf(live[setting.kind], setting), value);
const not = (test) => (each) => !test(each);

/** Each value that differs, with its `kind`. A map that only one side has is taken key by key. */
function changesIn(before, after) {
  const isMap = (value) => value?.constructor === Object;
  function* parts({ path, from, to }) {
    const map = from === undefined ? to : to === undefined ? from : undefined;
    if (!isMap(map) || path.endsWith(']')) return yield { path, from, to };
    for (const key of Object.keys(map))
      yield* parts({ path: `${path}.${key}`, from: from?.[key], to: to?.[key] });
  }
  return KINDS.flatMap((kind) =>
    changesBetween(before[kind], after[kind])
      .filter(({ bookkeeping }) => !bookkeeping)
      .flatMap((change) => [...parts(change)])
      .filter(({ path }) => !OWN_TO_AN_INSTALL.test(path))
      .map((change) => ({ ...change, kind })),
  );
}

const differencesIn = ({ objects }) =>
  objects.flatMap(({ kind, differences = [] }) =>
    differences.map((each) => ({ ...each, how: each.kind, kind })),
  );

/** The additions that the next manifests do not mention. With a key of an atomic map, they mention the map. */
function lasting({ ledger, next }, { isClientSide }, live) {
  return ledger
    .filter(
      ({ action, setting }) =>
        action === 'add' && !next.has(setting) && (isClientSide || !setting.inAtomicMap),
    )
    .filter(stands(live));
}

/** Helm 3 never sends a custom resource a value that it has sent before, even if someone has removed that. */
const leftOutOf = (live, { next }) =>
  [...next.keys()].filter((setting) => valueOf(live[setting.kind], setting) === undefined);

/** Nothing may remove these without being told to by name. */
const mustStay = ({ by, setting }) => setting.guarded || by === 'controller' || by === 'unknown';

const OF_THE_DRIFT = {
  'diff finds each planted change, with its author'({ story, drifted: { live, diff } }) {
    const found = differencesIn(diff);
    for (const entry of story.ledger.filter(stands(live))) {
      const own = found.filter((difference) => isAbout(difference)(entry));
      assert.ok(own.length > 0, `${describe(entry)} was not found`);
      const author = { by: entry.by, manager: entry.action === 'remove' ? undefined : entry.manager };
      for (const { by, manager } of own)
        assert.deepEqual({ by, manager }, author, `${describe(entry)}: ${by}, ${manager}`);
    }
  },

  'diff finds nothing else'({ story, drifted: { live, diff } }) {
    const standing = story.ledger.filter(stands(live));
    assert.deepEqual(
      differencesIn(diff).filter((difference) => !standing.some(isAbout(difference))),
      [],
    );
  },

  'diff exits 1 just if someone other than a controller has changed more than metadata'({
    story,
    drifted: { live, diff },
  }) {
    const drift = story.ledger.filter(stands(live)).filter(({ by }) => by !== 'controller');
    if (drift.length === 0) assert.equal(diff.code, 0);
    if (drift.some(({ by, setting }) => by !== 'unknown' || !setting.path.includes('metadata')))
      assert.equal(diff.code, 1);
  },
};

const OF_THE_UNAIDED_DEPLOY = {
  'check says that it fails just if it does'({ unaided: { check, deploy } }) {
    const failing = check.objects.filter(({ apply }) => ['conflict', 'refused'].includes(apply?.verdict));
    assert.equal(failing.length > 0, deploy.failed, `${JSON.stringify(check.verdicts)}: ${deploy.output}`);
    if (deploy.failed) assert.equal(check.code, 1);
    else assert.ok(check.code === 0 || check.verdicts.stuck > 0, JSON.stringify(check));
  },

  'check calls an object stuck just if a dropped value stays in it, or a declared one stays out'({
    story,
    unaided: { check, deploy, live },
  }) {
    if (deploy.failed) return;
    const stays = (setting) =>
      setting.values.some((value) => holds(valueOf(live[setting.kind], setting), value));
    const dropped = [...story.current.keys()].filter((setting) => !story.next.has(setting));
    const stuck = [...dropped.filter(stays), ...leftOutOf(live, story)];
    const said = check.objects.filter(({ apply }) => apply?.verdict === 'stuck').map(({ kind }) => kind);
    assert.deepEqual(
      new Set(said),
      new Set(stuck.map(({ kind }) => kind)),
      `stuck: ${stuck.map(({ name }) => name)}`,
    );
  },

  'check names each edit that the deploy overwrites, and no other'({
    story,
    drifted,
    unaided: { check, deploy, live },
  }) {
    if (deploy.failed) return;
    const isEdit = ({ by, setting }) =>
      by === 'person' || by === 'nobody' || (by === 'unknown' && !setting.path.includes('metadata'));
    const lost = story.ledger
      .filter(isEdit)
      .filter(stands(drifted.live))
      .filter(not(stands(live)));
    const said = check.objects.flatMap(({ kind, apply }) =>
      (apply?.overwrites ?? []).map((path) => ({ kind, path })),
    );
    // Server-side kubectl keeps no record, so a removed value leaves the same object as one that is new in the manifest.
    const knowable = lost.filter(({ by }) => by !== 'nobody' || story.deployer !== 'kubectl-server-side');
    assert.deepEqual(
      knowable.filter((entry) => !said.some((each) => isAbout(each)(entry))).map(describe),
      [],
    );
    assert.deepEqual(
      said.filter((each) => !lost.some(isAbout(each))),
      [],
    );
  },

  'diff names a conflict just if the deploy meets one'({ unaided: { diff, deploy } }) {
    const conflicts = differencesIn(diff).filter(({ nextApply }) => nextApply === 'conflicts');
    assert.equal(conflicts.length > 0, /Apply failed with \d+ conflict/.test(deploy.output), deploy.output);
    assert.ok(conflicts.every(({ attention }) => attention));
  },

  'each nextApply is what the deploy does'({ drifted, unaided: { diff, deploy, live } }) {
    if (deploy.failed) return;
    const [changes, found] = [changesIn(drifted.live, live), differencesIn(diff)];
    const meets = (a) => (b) => a.kind === b.kind && overlap(a.path, b.path);
    for (const difference of found) {
      const real = changes.some(meets(difference)) ? 'resets' : 'stays';
      assert.equal(difference.nextApply, real, JSON.stringify(difference));
    }
    // A probe takes its defaults with it.
    const goesWithSetting = (change) =>
      change.to === undefined &&
      SETTINGS.some(
        (setting) =>
          isAbout(change)({ setting }) &&
          found.some((each) => isAbout(each)({ setting })) &&
          valueOf(live[setting.kind], setting) === undefined,
      );
    assert.deepEqual(
      changes.filter((change) => !found.some(meets(change)) && !goesWithSetting(change)),
      [],
    );
  },
};

const OF_FIX = {
  'fix without consent loses no planted change'({ story, deployer, cautious: { before, fixed, live } }) {
    const planted = story.ledger.filter(({ by }) => by !== 'former-deployer').filter(stands(before));
    assert.deepEqual(planted.filter(not(stands(fixed))).map(describe), []);
    const kept = lasting(story, deployer, before).filter(
      (entry) => entry.by !== 'former-deployer' || mustStay(entry),
    );
    assert.deepEqual(kept.filter(not(stands(live))).map(describe), []);
  },

  'after fix, the deploy passes'({ story, cautious, thorough, fresh }) {
    for (const { deploy } of [fresh, cautious, thorough]) assert.ok(!deploy.failed, deploy.output);
    for (const { fix, live } of [cautious, thorough])
      assert.equal(fix.code, Number(leftOutOf(live, story).length > 0), JSON.stringify(fix));
  },

  "fix and a deploy remove a former deployer's leftovers"({ story, deployer, cautious: { live } }) {
    const left = lasting(story, deployer, live).filter(
      (entry) => entry.by === 'former-deployer' && !mustStay(entry),
    );
    assert.deepEqual(left.map(describe), []);
  },

  'after fix --take-edits and a deploy, only what must stay differs from a fresh install'(record) {
    const { story, deployer, cautious, thorough, fresh } = record;
    const staying = lasting(story, deployer, cautious.live).filter(mustStay);
    assert.deepEqual(staying.filter(not(stands(thorough.live))).map(describe), []);
    // Helm 3 never looks at a live custom resource, and fix only ever removes.
    const isNeverReset = ({ setting, action }) =>
      story.deployer === 'helm3' && setting.kind === 'Gadget' && action !== 'add' && story.next.has(setting);
    // Where an earlier `kubectl apply` never declared it, the guard `changed-default` takes it for an old default of the CRD.
    const mayBeOldDefault = ({ setting }) =>
      setting.kind === 'Gadget' &&
      setting.hasDefault &&
      LAST_APPLIED in (cautious.before.Gadget.metadata.annotations ?? {});
    const excused = [
      ...staying,
      ...story.ledger.filter((entry) => isNeverReset(entry) || mayBeOldDefault(entry)),
    ];
    assert.deepEqual(
      changesIn(fresh.live, thorough.live).filter((change) => !excused.some(isAbout(change))),
      [],
    );
  },
};

const OF_UNDO = {
  'what undo restores is still there after another deploy'({ cautious, undone: { undo, deploy, live } }) {
    assert.equal(undo.code, 0, JSON.stringify(undo));
    assert.ok(!deploy.failed, deploy.output);
    assert.deepEqual(changesIn(cautious.live, live), []);
  },
};

/** Functions that throw, by name. Each takes the record, with its `story` and the facts of its `deployer`. */
export function claimsFor({ unaided, undone }) {
  return {
    ...OF_THE_DRIFT,
    ...(unaided && OF_THE_UNAIDED_DEPLOY),
    ...OF_FIX,
    ...(undone && OF_UNDO),
    ...OF_THE_RESHAPING,
    ...OF_WHOLE_OBJECTS,
  };
}

/** What the deploy has exercised. */
export function exercisedBy({ story, drifted, unaided, cautious, thorough, undone, reshaped }) {
  const standing = story.ledger.filter(stands(drifted.live));
  return [
    ...standing.map(({ action, by }) => `${action} by ${by}`),
    standing.some(({ setting }) => setting.guarded) && 'a guarded setting',
    story.steps.some(({ entry, declared }) => entry && declared) && 'a hotfix',
    unaided?.deploy.failed && (story.mistake ? 'a refused deploy' : 'a conflict'),
    unaided?.deploy.failed === false && 'a deploy that passes unaided',
    undone && changesIn(cautious.live, thorough.live).length > 0 && 'an undo of a deletion',
    ...exercisedByReshaping(reshaped),
    ...exercisedByWholeObjects(reshaped),
  ].filter(Boolean);
}
