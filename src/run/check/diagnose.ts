import { comingBack, type DryRuns, type Trial } from '../../forecast/index.js';
import { UNMERGEABLE } from '../../kube/index.js';
import { formatPath, startsWith, type Path } from '../../model/fieldset/path.js';
import {
  difference,
  EMPTY,
  has,
  overlaps,
  pathsOf,
  setOf,
  union,
  type FieldSet,
} from '../../model/fieldset/set.js';
import type { KubeObject } from '../../model/object/object.js';
import { aliasOf } from '../../model/ownership/aliases.js';
import {
  isMainApply,
  normalize,
  ownedFields,
  parseEntries,
  type Entry,
} from '../../model/ownership/entry.js';
import { buildTree, nodeAt } from '../../model/ownership/tree.js';
import {
  blockerFields,
  isApplier,
  yieldsBlockers,
  type ApplyVerdict,
  type Blockers,
  type OwnedNode,
  type Subject,
} from '../../plan/index.js';
import { ownerOf } from '../../policy/index.js';
import { keyedSubject } from '../assess/assess.js';
import { Drafter } from '../assess/draft.js';
import { claims, findDropped, withTheirMaps, type Dropped } from './dropped.js';
import { candidatesIn, findCure } from './refusal.js';

export interface Diagnosis {
  verdict: ApplyVerdict;
  /** The fields in the way, as a report names them. */
  named: Path[];
  held: Dropped['held'];
  tree: OwnedNode;
  /** What to hand over. Absent where the apply passes, or no handover would help. */
  blockers?: Blockers;
  /** The server's refusal, where there is one, even behind a conflict. */
  message?: string;
  /** Conflicting fields that no entry has under that name. */
  unmatched?: string[];
}

/** Plays the deployer's apply of its next manifest as a dry run, and finds what is in its way. */
export async function diagnose(subject: Subject, manifest: KubeObject, runs: DryRuns): Promise<Diagnosis> {
  const { live, policy, delivery } = subject;
  const target = delivery.target ?? '';
  const trial = await runs.apply(manifest, target, !delivery.unforced);
  if (trial.outcome === 'unsupported') throw new Error('the server cannot dry-run an apply of it');

  const entries = parseEntries(live.metadata.managedFields);
  const tree = buildTree(entries.map((entry) => [ownerOf(entry, delivery, policy.from), entry.fields]));
  const foreign = ownedFields(entries.filter((entry) => !isApplier(entry, delivery)));
  const absorbs = entries.some((entry) => isApplier(entry, delivery) && !isMainApply(entry));
  const { conflicts, unmatched } = conflictsIn(trial, entries, foreign);
  const blank = { named: conflicts, held: [], tree };
  if (trial.outcome === 'refused' && UNMERGEABLE.test(trial.message) && !trial.isConflict)
    return { ...blank, verdict: 'refused', message: trial.message };
  const isFoughtOver = (path: Path) =>
    nodeAt(tree, path)?.owners.some(
      (owner) => !isApplier(owner, delivery) && !yieldsBlockers(owner, policy.from),
    );
  if (unmatched.length > 0 || conflicts.some(isFoughtOver))
    return { ...blank, verdict: 'conflict', unmatched };

  // Most applies pass and drop nothing that stays, and that takes no more requests to see.
  const isPlain = trial.outcome === 'accepted' && !absorbs && trial.object.apiVersion === live.apiVersion;
  if (isPlain) {
    const { stuck, held } = findDropped(subject, tree, () => trial.object);
    const isHeldUp = (path: Path) =>
      overlaps(foreign, path) || aliasOf(live, path) !== undefined || subject.last !== undefined;
    if (!stuck.some(isHeldUp))
      return { ...blank, verdict: 'passes', held: held.filter(({ path }) => overlaps(foreign, path)) };
  }

  const keyed = await keyedSubject(runs, { ...subject, next: manifest });
  const drafter = new Drafter(runs, keyed);
  const seen = await runs.shape();
  const shape = union(ownedFields(entries), seen ?? EMPTY);
  const project = (removals: Path[]) => {
    const fields = blockerFields(live, shape, { conflicts, removals, shape });
    const rest = entries.map((entry) => ({ ...entry, fields: difference(entry.fields, fields) }));
    const after = normalize([
      ...rest,
      { manager: target, operation: 'Apply', apiVersion: live.apiVersion, fields },
    ]);
    return { after, projection: drafter.project(after, seen) };
  };
  const play = (removals: Path[]) => drafter.tryOut(project(removals));

  const afterwards = project([]).projection.object;
  const dropped = findDropped(keyed, tree, () => afterwards);
  const bare = await play([]);
  const real = conflicts.length > 0 ? await runs.apply(manifest, target, true) : trial;
  const refusal = [absorbs ? bare : real].find((each) => each.outcome === 'refused');
  const obstacle = conflicts.length > 0 ? 'conflict' : refusal && 'refused';
  const found = {
    ...blank,
    held: dropped.held.filter(({ path }) => overlaps(foreign, path)),
    message: refusal?.message,
  };
  // A refusal that the projection does not meet is one that no dry run could show to be cured.
  if (obstacle && refusal && bare.outcome !== 'refused') return { ...found, verdict: obstacle };

  const going = withTheirMaps(keyed, dropped, shape);
  const handed = await play(going);
  const { object, nulled } = project(going).projection;
  const wanted = keyed.next ?? manifest;
  const candidates = [
    ...candidatesIn(object, wanted, shape),
    ...nulled.filter((map) => !claims(wanted, map)),
  ];
  const search = { play: (more: Path[]) => play([...going, ...more]), shape, foreign };
  const cure = handed.outcome === 'refused' ? await findCure(search, candidates, handed.causes ?? []) : [];
  if (!cure) {
    const message = found.message ?? (handed.outcome === 'refused' ? handed.message : undefined);
    return { ...found, verdict: obstacle ?? 'stuck', named: obstacle ? conflicts : dropped.stuck, message };
  }

  // A dropped value that the server fills in again is as good as gone.
  const isDefault = setOf(comingBack(live, await search.play(cure), dropped.stuck));
  const stuck = dropped.stuck.filter((path) => !has(isDefault, path));
  if (!obstacle && stuck.length === 0) return { ...found, verdict: 'passes' };
  const removals = [
    ...going.filter((map) => obstacle !== undefined || stuck.some((path) => startsWith(path, map))),
    ...cure,
  ];
  return {
    ...found,
    verdict: obstacle ?? 'stuck',
    named: [...conflicts, ...stuck, ...cure],
    blockers: { conflicts, removals, shape },
  };
}

function conflictsIn(
  trial: Trial,
  entries: Entry[],
  foreign: FieldSet,
): { conflicts: Path[]; unmatched: string[] } {
  if (trial.outcome !== 'refused' || !trial.isConflict) return { conflicts: [], unmatched: [] };
  const owned = new Map(pathsOf(ownedFields(entries)).map((path) => [formatPath(path), path]));
  const causes = [...new Set(trial.causes)];
  return {
    conflicts: causes
      .map((cause) => owned.get(cause))
      .filter((path) => path !== undefined)
      .filter((path) => has(foreign, path)),
    unmatched: causes.filter((cause) => !owned.has(cause)),
  };
}
