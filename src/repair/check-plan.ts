import { findDefaults, withListKeys, type Inspection } from '../compare/index.js';
import {
  deletesNow,
  onlyUnblocks,
  takesOrphans,
  whySkipped,
  type Findings,
  type Plan,
  type SubjectWithPolicy,
} from '../decide/index.js';
import type { DryRuns } from '../forecast/index.js';
import { GUARDS, type Rule } from '../guards/index.js';
import type { Path } from '../model/fieldset/path.js';
import { difference, EMPTY, isEmpty, leavesOf, setOf, union, type FieldSet } from '../model/fieldset/set.js';
import { HOLDER, KEEPER, ownedFields, parseEntries } from '../model/ownership/entry.js';
import { entryWithOtherPaths } from '../model/ownership/versions.js';
import { overrideAt, type Policy } from '../policy/index.js';
import { GuardLoop, type CheckedPlan } from './guard-loop.js';
import { checkRemoval } from './now.js';
import { takenByController } from './takeover.js';

/** Plans a live object, and forecasts what the plan does, with the server's help. `known` is what has been found already. */
export async function checkPlan(
  loaded: SubjectWithPolicy,
  inspection: Inspection,
  known: Pick<Findings, 'blockers' | 'unowned'> = {},
): Promise<CheckedPlan> {
  const { runs } = inspection;
  const subject = await withListKeys(loaded, runs);
  const { live, next, intent } = subject;
  const warnings: string[] = [];
  let findings: Findings = { ...known, rejudge: true };
  let hasSearched = false;

  if (!onlyUnblocks(intent) && !subject.deployer.handsOff && !whySkipped(subject)) {
    if (takesOrphans(intent) || intent.comparesValues) {
      const isNamed = (path: Path) => overrideAt(subject.policy, live, path) === 'take';
      const { obstacle, inAtomicMaps, ...found } = await inspection.unrecorded(isNamed);
      if (obstacle !== undefined && takesOrphans(intent))
        warnings.push(`Orphans were not looked for: ${obstacle}.`);
      findings = { ...findings, ...found, ...(intent.comparesValues && { inAtomicMaps }) };
      if (known.unowned) findings.unowned = union(known.unowned, found.unowned ?? EMPTY);
      hasSearched = obstacle === undefined;
    }
    findings.released = await findReleased(runs, subject, findings);
  }
  if (next && next.apiVersion !== live.apiVersion) {
    warnings.push(
      `The manifest is at ${next.apiVersion} and was read as ${live.apiVersion}; the forecast may show too much.`,
    );
  }

  const check = () =>
    deletesNow(subject)
      ? checkRemoval(runs, subject, findings)
      : new GuardLoop(runs, subject, findings).run();
  let checked = await check();
  // What is held is let go only on the server's word.
  if (
    checked.forecast.checked === 'local' &&
    live.metadata.managedFields?.some(({ manager }) => manager === HOLDER)
  ) {
    findings = { ...findings, rejudge: false };
    checked = await check();
  }
  if (
    intent.trustsManifest &&
    checked.forecast.rollout &&
    checked.plan.decisions.some(({ rule }) => rule === 'restart')
  ) {
    findings = { ...findings, restartsAnyway: true };
    checked = await check();
  }

  const byController = await takenByController(runs, subject, checked);
  return {
    ...checked,
    plan: hasSearched ? { ...checked.plan, suspects: [] } : await confirmSuspects(runs, checked.plan),
    forecast: { ...checked.forecast, ...(byController.length > 0 && { byController }) },
    warnings: [...warnings, ...checked.warnings],
  };
}

/** The guards that `--unprotect` turns off, and that cannot be told from a kept field's path or owners. */
export function unprotectedByForecast({ unprotect }: Policy): Rule[] {
  return GUARDS.filter((guard) => 'byForecast' in guard)
    .map(({ name }) => name)
    .filter((name) => unprotect.includes(name));
}

/** Kept fields record no guard, so they are judged afresh, with every guard on, to see which one would hold them. */
async function findReleased(
  runs: DryRuns,
  subject: SubjectWithPolicy,
  findings: Findings,
): Promise<FieldSet> {
  const rules = unprotectedByForecast(subject.policy);
  if (rules.length === 0) return EMPTY;
  const entries = parseEntries(runs.live.metadata.managedFields);
  const kept = ownedFields(entries.filter(({ manager }) => manager === KEEPER));
  if (isEmpty(kept)) return EMPTY;

  const guarded = { ...subject, policy: { ...subject.policy, unprotect: [] } };
  const { holds } = (await new GuardLoop(runs, guarded, { ...findings, released: kept }).run()).findings;
  return union(...rules.map((rule) => holds?.get(rule) ?? EMPTY));
}

/** With the live object at hand, a suspected orphan is either gone, a mere default, or real. */
async function confirmSuspects(runs: DryRuns, plan: Plan): Promise<Plan> {
  if (plan.suspects.length === 0) return plan;
  if (entryWithOtherPaths(runs.live, parseEntries(runs.live.metadata.managedFields))) return plan;
  const suspects = leavesOf(difference(setOf(plan.suspects), setOf(await findDefaults(runs, plan.suspects))));
  const status = plan.status === 'clean' && suspects.length > 0 ? 'review' : plan.status;
  return { ...plan, status, suspects, suspectsConfirmed: true };
}
