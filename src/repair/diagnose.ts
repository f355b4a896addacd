import {
  blockerFields,
  comingBack,
  droppedButStaying,
  hasEntryToAbsorb,
  isInsideDropped,
  lastFields,
  leftOutOf,
  nextClaims,
  ownedByOthers,
  withListKeys,
  type ApplyVerdict,
  type AttemptedApply,
  type Blockers,
  type Comparison,
  type Inspection,
} from '../compare/index.js';
import { isEntitled, stuckOrHeld, type StuckOrHeld, type SubjectWithPolicy } from '../decide/index.js';
import { UNMERGEABLE, type DryRuns, type Refused } from '../forecast/index.js';
import { startsWith, type Path } from '../model/fieldset/path.js';
import { difference, EMPTY, has, overlaps, setOf, union } from '../model/fieldset/set.js';
import type { KubeObject } from '../model/object/object.js';
import { aliasOf } from '../model/ownership/aliases.js';
import { normalize, ownedFields, parseEntries } from '../model/ownership/entry.js';
import { nodeAt } from '../model/ownership/tree.js';
import { withTheirMaps } from './dropped-maps.js';
import { Forecaster } from './forecaster.js';
import { candidatesIn, findCure } from './refusal.js';

/** What the deployer's next apply would do, and what is in its way. */
export interface Diagnosis {
  verdict: ApplyVerdict;
  /** The fields in the way, as a report names them. */
  named: Path[];
  /** Dropped values that will stay for a good reason. */
  held: StuckOrHeld['held'];
  /** What to hand over. Absent where the apply passes, or no handover would help. */
  blockers?: Blockers;
  /** The server's refusal, where there is one, even behind a conflict. */
  message?: string;
  /** Where the server accepts the apply: what it makes of the object. */
  result?: KubeObject;
}

/** Finds what is in the way of the apply that the inspection has attempted. */
export async function diagnose(
  subject: SubjectWithPolicy,
  inspection: Inspection,
  attempt: AttemptedApply,
): Promise<Diagnosis> {
  const { live, deployer } = subject;
  const { answer, conflicts, unmatched } = attempt;
  if (answer.outcome === 'unsupported')
    throw new Error(`the server cannot dry-run ${deployer.clientSide ? 'a patch' : 'an apply'} of it`);
  const comparison = inspection.ownership();
  if (answer.outcome === 'refused' && (deployer.clientSide || isBeyondOwnership(answer)))
    return { verdict: 'refused', named: [], held: [], message: answer.message };
  if (answer.outcome === 'accepted' && deployer.clientSide) {
    const leftOut = await leftOutOf(answer.object, subject, inspection.runs);
    if (leftOut.length > 0) return { verdict: 'stuck', named: leftOut, held: [], result: answer.object };
    // A client-side apply deletes what it drops whoever owns that, unless the server has a second name for the value.
    const staying =
      subject.last === subject.next ? [] : droppedButStaying(subject, comparison, answer.object);
    const held = staying.filter(({ path }) => aliasOf(live, path)).map(({ path }) => ({ path, holders: [] }));
    return { verdict: 'passes', named: [], held, result: answer.object };
  }

  // No handover helps against a manager that will take its field back.
  const isFoughtOver = (path: Path) =>
    !isInsideDropped(subject, comparison.wanted, path) &&
    nodeAt(comparison.tree, path)?.owners.some((owner) => isEntitled(owner, path, subject));
  if (unmatched.length > 0 || conflicts.some(isFoughtOver))
    return { verdict: 'conflict', named: conflicts, held: [] };

  // Most applies pass and drop nothing that stays, and that takes no more requests to see.
  if (
    answer.outcome === 'accepted' &&
    !hasEntryToAbsorb(subject) &&
    answer.object.apiVersion === live.apiVersion
  ) {
    const { stuck, held } = stuckOrHeld(droppedButStaying(subject, comparison, answer.object), subject);
    const others = ownedByOthers(subject);
    // A value that only the deployer's entry had, and that is still there, is a default that came back.
    const isDefault = (path: Path) => !subject.last && !overlaps(others, path) && !aliasOf(live, path);
    const heldByOthers = held.filter(({ path }) => overlaps(others, path));
    if (stuck.every(isDefault))
      return { verdict: 'passes', named: [], held: heldByOthers, result: answer.object };
  }
  return searchBlockers(await withListKeys(subject, inspection.runs), comparison, attempt, inspection.runs);
}

/** No handover helps against a manifest that is too large or does not fit the schema, a lack of rights, or a stale `resourceVersion`. */
function isBeyondOwnership({ isConflict, isForbidden, code, message }: Refused): boolean {
  return (
    !isConflict && (isForbidden === true || code === undefined || code === 409 || UNMERGEABLE.test(message))
  );
}

/** Projects the apply with more and more handed over to the deployer, until it passes and leaves nothing stuck. */
async function searchBlockers(
  subject: SubjectWithPolicy,
  comparison: Comparison,
  { manifest, answer, conflicts }: AttemptedApply,
  runs: DryRuns,
): Promise<Diagnosis> {
  const { live, deployer } = subject;
  const manager = deployer.manager ?? '';
  const entries = parseEntries(live.metadata.managedFields);
  const others = ownedByOthers(subject);
  const fieldsByServer = await runs.allFields();
  const allFields = union(ownedFields(entries), fieldsByServer ?? EMPTY);
  const forecaster = new Forecaster(runs, subject);

  function projectHandover(removals: Path[]) {
    const fields = blockerFields(live, { conflicts, removals, allFields });
    const rest = entries.map((entry) => ({ ...entry, fields: difference(entry.fields, fields) }));
    const after = normalize([...rest, { manager, operation: 'Apply', apiVersion: live.apiVersion, fields }]);
    return { after, projection: forecaster.projectApply(after, fieldsByServer) };
  }
  const dryRunHandover = (removals: Path[]) => forecaster.dryRun(projectHandover(removals));

  // Step 1: with only the conflicts out of the way, is the apply refused, and what would it leave behind?
  const staying = stuckOrHeld(
    droppedButStaying(subject, comparison, projectHandover([]).projection.object),
    subject,
  );
  const projected = await dryRunHandover([]);
  const forced = conflicts.length > 0 ? await runs.apply(manifest, manager, true) : answer;
  const actual = hasEntryToAbsorb(subject) ? projected : forced;
  const message = actual.outcome === 'refused' ? actual.message : undefined;
  const failure = conflicts.length > 0 ? 'conflict' : message !== undefined ? 'refused' : undefined;
  const held = staying.held.filter(({ path }) => overlaps(others, path));
  const result = !failure && actual.outcome === 'accepted' ? actual.object : undefined;
  const diagnosis = { named: conflicts, held, message, result };
  // The server refuses the real apply and accepts its imitation, so imitations cannot show what would cure it.
  if (failure && message !== undefined && projected.outcome !== 'refused')
    return { ...diagnosis, verdict: failure };

  // Step 2: hand over what would be left behind, and search for what else must go if that is refused.
  const wholeMaps = (stuck: Path[]) =>
    withTheirMaps(subject, { ...staying, stuck }, lastFields(subject, comparison.wanted), allFields);
  const dropped = wholeMaps(staying.stuck);
  const withDropped = await dryRunHandover(dropped);
  const { object, nulled } = projectHandover(dropped).projection;
  const candidates = [
    ...candidatesIn(object, subject, allFields),
    ...nulled.filter((map) => !nextClaims(subject, map)),
  ];
  const search = {
    dryRun: (more: Path[]) => dryRunHandover([...dropped, ...more]),
    allFields,
    foreign: others,
  };
  const cure =
    withDropped.outcome === 'refused' ? await findCure(search, candidates, withDropped.causes ?? []) : [];
  if (!cure) {
    const refusal = message ?? (withDropped.outcome === 'refused' ? withDropped.message : undefined);
    if (failure) return { ...diagnosis, verdict: failure, message: refusal };
    return { ...diagnosis, verdict: 'stuck', named: staying.stuck, message: refusal };
  }

  // Step 3: a dropped value that the server fills in again is as good as gone.
  const defaults = setOf(comingBack(live, await search.dryRun(cure), staying.stuck));
  const stuck = staying.stuck.filter((path) => !has(defaults, path));
  if (!failure && stuck.length === 0) return { ...diagnosis, verdict: 'passes' };
  const mustGo = dropped.filter(
    (map) => failure !== undefined || stuck.some((path) => startsWith(path, map)),
  );
  return {
    ...diagnosis,
    verdict: failure ?? 'stuck',
    named: [...conflicts, ...stuck, ...cure],
    blockers: { conflicts, removals: [...mustGo, ...wholeMaps(cure)], allFields },
  };
}
