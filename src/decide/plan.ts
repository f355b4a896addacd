import {
  blockerFields,
  compareOwnership,
  ownersOf,
  suspectedOrphans,
  type Comparison,
  type Skip,
} from '../compare/index.js';
import { resolves } from '../model/fieldset/resolve.js';
import { difference, EMPTY, filter, has, union, type FieldSet } from '../model/fieldset/set.js';
import { isApplyOf, ownedFields, parseEntries, printEntries } from '../model/ownership/entry.js';
import { isRemoved } from '../model/ownership/versions.js';
import { needsReview } from './attention.js';
import { forClientSide } from './client-side.js';
import { decide, movesAnyValue } from './decide.js';
import {
  frees,
  hasDeleterEntry,
  moves,
  type Findings,
  type Plan,
  type SubjectWithPolicy,
} from './decision.js';
import { FieldFacts } from './field-facts.js';
import { forLikeObjects, type Decided } from './like-objects.js';
import { onlyUnblocks } from './presets.js';
import { applyRelabels, goalVersion, planRelabels, relabelsOf, workingVersion } from './relabels.js';
import { isStale, roleOf } from './roles.js';
import { awaitingConsent, needsConsent, whySkipped } from './skips.js';

const LEFT_ON_REQUEST: Skip = {
  reason: 'opted-out',
  hint: "The deployer's settings say to leave its stale fields. Change those, or name fields with --take.",
};

const VERSIONS_FIRST: Skip = {
  reason: 'unchecked',
  hint: 'No apply can be tried until its entries have moved.',
};

/** Compares one object with what its deployer wants, and decides what to do about each difference. */
export function planObject(subject: SubjectWithPolicy, findings?: Findings): Plan {
  return planWith(subject, findings, (plan) => planFields(plan, subject, findings));
}

/** The plan's status, for a command that lists no fields. The first field that changes hands settles it. */
export function planStatus(subject: SubjectWithPolicy, comparison: Comparison): Plan {
  return planWith(subject, undefined, (plan) => {
    const facts = new FieldFacts(subject, comparison, {}, plan.apiVersion);
    const isFixable = !subject.deployer.clientSide && movesAnyValue(facts);
    return isFixable ? { ...plan, status: 'fixable' } : planFields(plan, subject, undefined);
  });
}

function planWith(
  subject: SubjectWithPolicy,
  findings: Findings | undefined,
  decideFields: (plan: Plan) => Plan,
): Plan {
  const plan = emptyPlan(subject);
  if (subject.deployer.handsOff) return { ...plan, status: 'skipped', skip: subject.deployer.handsOff };

  if (subject.oldEntries && onlyUnblocks(subject.intent))
    return {
      ...plan,
      relabels: relabelsOf(subject, subject.oldEntries, plan.apiVersion),
      skip: VERSIONS_FIRST,
      status: 'fixable',
    };
  // An entry at a lost API version breaks every apply, so that is repaired even where no field is decided on.
  const relabels = needsRelabels(subject) ? planRelabels(subject, plan.apiVersion) : [];
  const skip = whySkipped(subject);
  if (skip) return { ...plan, relabels, skip, status: relabels.length > 0 ? 'fixable' : 'skipped' };
  if (relabels.length > 0 && (subject.deployer.clientSide ?? needsConsent(subject)))
    return { ...plan, relabels, skip: subject.deployer.clientSide, status: 'fixable' };

  plan.relabels = relabels;
  const decided = decideFields(plan);
  // Under a client-side deployer, only the forecast tells whether there is work. `withoutDefaults` asks after it.
  return findings && subject.deployer.clientSide ? decided : awaitingConsent(decided, subject);
}

/** Only who deploys the object, and whether it is skipped. */
export function planWithoutFields(subject: SubjectWithPolicy): Plan {
  const skip = subject.deployer.handsOff ?? whySkipped(subject) ?? subject.deployer.clientSide;
  return skip ? { ...emptyPlan(subject), status: 'skipped', skip } : emptyPlan(subject);
}

function emptyPlan(subject: SubjectWithPolicy): Plan {
  const { live, whole, versions, policy, deployer, next } = subject;
  const owners = ownersOf(subject);
  const stale = owners.filter((owner) => isStale(roleOf(owner, subject, false)));
  return {
    status: 'clean',
    deployer: deployer.manager,
    apiVersion:
      whole || !versions
        ? live.apiVersion
        : goalVersion(workingVersion(owners, deployer.manager, next, versions), policy, versions),
    staleManagers: [...new Set(stale.map(({ manager }) => manager))].sort(),
    relabels: [],
    decisions: [],
    suspects: [],
  };
}

function needsRelabels({ live, policy, intent, versions }: SubjectWithPolicy): boolean {
  if (onlyUnblocks(intent)) return false;
  const entries = live.metadata.managedFields ?? [];
  return policy.relabelVersions || entries.some(({ apiVersion = '' }) => isRemoved(apiVersion, versions));
}

function planFields(empty: Plan, subject: SubjectWithPolicy, findings: Findings | undefined): Plan {
  const { live, whole, deployer, intent } = subject;
  const { apiVersion, relabels } = empty;
  const entries =
    relabels.length > 0
      ? printEntries(applyRelabels(parseEntries(live.metadata.managedFields), relabels))
      : undefined;
  function decideAfresh(): Decided {
    const unowned = unownedFields(subject, findings);
    const alsoOwned = [...(findings?.inAtomicMaps ?? []), ...(findings?.secondNames ?? [])];
    const comparison = compareOwnership(subject, { entries, unowned, alsoOwned });
    return { comparison, decisions: decide(new FieldFacts(subject, comparison, findings ?? {}, apiVersion)) };
  }
  const { comparison, decisions } =
    findings || entries ? decideAfresh() : forLikeObjects(subject, apiVersion, decideAfresh);
  if (deployer.clientSide) return forClientSide({ ...empty, decisions }, subject, findings !== undefined);

  const plan = Object.assign(empty, { decisions }, newOwnerOf(subject, comparison, apiVersion, findings));
  if (findings?.blockers) {
    const blocking = blockerFields(live, findings.blockers);
    plan.stillBlocking = decisions.filter((each) => has(blocking, each.path) && !frees(each));
    if (onlyUnblocks(intent))
      return {
        ...plan,
        status: plan.stillBlocking.length === 0 && decisions.some(moves) ? 'fixable' : 'review',
      };
  }

  if (onlyUnblocks(intent)) return plan;

  plan.suspects = suspectedOrphans(live, comparison.tree, whole);
  if (relabels.length > 0 || decisions.some(moves) || hasDeleterEntry(live))
    return Object.assign(plan, { status: 'fixable' });
  if (decisions.some((each) => needsReview(live, each))) return { ...plan, status: 'review' };
  if (decisions.some(({ rule, role }) => rule === 'opted-out' && isStale(role)))
    return { ...plan, status: 'skipped', skip: LEFT_ON_REQUEST };
  return plan;
}

/** The unowned fields that dry runs have found, those that block the apply among them. */
function unownedFields({ live }: SubjectWithPolicy, findings: Findings | undefined): FieldSet | undefined {
  if (!findings?.blockers) return findings?.unowned;
  const owned = ownedFields(parseEntries(live.metadata.managedFields));
  const blocking = filter(difference(blockerFields(live, findings.blockers), owned), (path) =>
    resolves(live, path),
  );
  return union(findings.unowned ?? EMPTY, blocking);
}

/**
 * Which entry receives the fields: the deployer's Apply entry. Where it has none yet, one with only a few fields would
 * make all the rest look left over. So it then gets all that it declares, or, if only conflicts are to be cleared, the
 * fields go to the Update entry that it is about to absorb.
 */
function newOwnerOf(
  { live, deployer, intent }: SubjectWithPolicy,
  { wanted }: Comparison,
  apiVersion: string,
  { blockers }: Findings = {},
): Pick<Plan, 'newOwner' | 'alsoClaims'> {
  const manager = deployer.manager ?? '';
  const newOwner = { manager, operation: 'Apply', apiVersion };
  if (!blockers && !intent.claimsDeclared) return { newOwner };

  const entries = parseEntries(live.metadata.managedFields);
  if (entries.some((entry) => isApplyOf(entry, manager))) return { newOwner };
  const absorbed =
    deployer.absorbs && entries.some((entry) => entry.manager === manager && entry.apiVersion === apiVersion);
  if (onlyUnblocks(intent) && absorbed && blockers?.removals.length === 0)
    return { newOwner: { ...newOwner, operation: 'Update' } };
  const known = blockers?.allFields ?? ownedFields(entries.filter(({ subresource }) => !subresource));
  return { newOwner, alsoClaims: filter(known, (path) => wanted.of(path) === 'declared') };
}
