import {
  entryWithOtherPaths,
  findDefaults,
  findUnowned,
  omittedKeys,
  withKeys,
  type DryRuns,
} from '../../forecast/index.js';
import { GUARDS, type Rule } from '../../guards/index.js';
import { difference, EMPTY, leavesOf, setOf, union, type FieldSet } from '../../model/fieldset/set.js';
import type { KubeObject } from '../../model/object/object.js';
import { HOLDER, KEEPER, ownedFields, parseEntries } from '../../model/ownership/entry.js';
import { isBuiltIn } from '../../model/ownership/versions.js';
import { planObject, type Blockers, type Findings, type Plan, type Subject } from '../../plan/index.js';
import { isUnprotected, type Policy } from '../../policy/index.js';
import { Assessor, type Assessment } from './assessor.js';
import { assessNow } from './now.js';
import { takenByController } from './takeover.js';

/** The guards that `--unprotect` turns off, and that cannot be told from a kept field's path or owners. */
export function unprotectedByForecast(policy: Policy): Rule[] {
  return GUARDS.filter((guard) => guard.byForecast && isUnprotected(guard, policy)).map(({ name }) => name);
}

/** The final plan and forecast for a live object, with what the policy asks to have searched for first. */
export async function assess(loaded: Subject, runs: DryRuns, blockers?: Blockers): Promise<Assessment> {
  const subject = await keyedSubject(runs, loaded);
  const { live, policy, next } = subject;
  const findings: Findings = { rejudge: true, blockers };
  const warnings: string[] = [];
  const releases = unprotectedByForecast(policy).length > 0;
  if (
    !blockers &&
    (policy.orphans || releases) &&
    (planObject(subject).skip?.reason ?? 'opted-out') === 'opted-out'
  ) {
    if (policy.orphans) findings.orphans = await findOrphans(runs, next, warnings);
    if (releases) findings.released = await findReleased(runs, subject, findings);
  }
  if (next && next.apiVersion !== live.apiVersion) {
    warnings.push(
      `The manifest is at ${next.apiVersion} and was read as ${live.apiVersion}; the forecast may show too much.`,
    );
  }
  const assessWith = (known: Findings) =>
    policy.now ? assessNow(runs, subject, known) : new Assessor(runs, subject, known).run();
  let assessment = await assessWith(findings);
  // What is held is let go only on the server's word.
  if (
    assessment.forecast.checked === 'local' &&
    live.metadata.managedFields?.some(({ manager }) => manager === HOLDER)
  ) {
    assessment = await assessWith({ ...findings, rejudge: false });
  }
  const byController = await takenByController(runs, subject, assessment);
  return {
    ...assessment,
    plan: findings.orphans
      ? { ...assessment.plan, suspects: [] }
      : await confirmSuspects(runs, assessment.plan),
    forecast: { ...assessment.forecast, ...(byController.length > 0 && { byController }) },
    warnings: [...warnings, ...assessment.warnings],
  };
}

export async function keyedSubject(runs: DryRuns, subject: Subject): Promise<Subject> {
  const [last, next] = [await withListKeys(runs, subject.last), await withListKeys(runs, subject.next)];
  return { ...subject, last, next };
}

/** Which item a manifest means can hang on a key that it omits, and whose default only the CRD knows. */
export async function withListKeys(
  runs: DryRuns,
  manifest: KubeObject | undefined,
): Promise<KubeObject | undefined> {
  const { apiVersion, metadata } = runs.live;
  if (!manifest || isBuiltIn(apiVersion)) return manifest;
  const known = union(ownedFields(parseEntries(metadata.managedFields)), (await runs.shape()) ?? EMPTY);
  const omitted = omittedKeys(manifest, known);
  if (omitted.length === 0) return manifest;
  const trial = await runs.content({ ...runs.live, ...manifest, apiVersion, metadata });
  return trial.outcome === 'accepted' ? withKeys(manifest, omitted, trial.object) : manifest;
}

async function findOrphans(
  runs: DryRuns,
  manifest: KubeObject | undefined,
  warnings: string[],
): Promise<FieldSet | undefined> {
  const entries = parseEntries(runs.live.metadata.managedFields);
  const foreign = entryWithOtherPaths(runs.live, entries);
  const shape = foreign ? undefined : await runs.shape();
  if (!shape) {
    const why = foreign
      ? `an entry at ${foreign.apiVersion} may own them under other paths`
      : 'the server refused a dry-run apply of the object, which is how its fields are listed';
    warnings.push(`Orphans were not looked for: ${why}.`);
    return undefined;
  }
  const unowned = findUnowned(runs.live, shape, entries, manifest);
  const defaults = await findDefaults(runs, unowned.values);
  return unowned.claim(unowned.values.filter((path) => !defaults.includes(path)));
}

/** Kept fields record no rule, so they are judged afresh, with every guard on, to see which one would hold them. */
async function findReleased(runs: DryRuns, subject: Subject, findings: Findings): Promise<FieldSet> {
  const entries = parseEntries(runs.live.metadata.managedFields);
  const kept = ownedFields(entries.filter(({ manager }) => manager === KEEPER));
  if (kept.children.size === 0) return EMPTY;
  const guarded = { ...subject, policy: { ...subject.policy, unprotect: [] } };
  const { holds } = (await new Assessor(runs, guarded, { ...findings, released: kept }).run()).findings;
  return union(...unprotectedByForecast(subject.policy).map((rule) => holds?.get(rule) ?? EMPTY));
}

/** With the live object at hand, a suspected orphan is either gone, a mere default, or real. */
async function confirmSuspects(runs: DryRuns, plan: Plan): Promise<Plan> {
  if (plan.suspects.length === 0) return plan;
  if (entryWithOtherPaths(runs.live, parseEntries(runs.live.metadata.managedFields))) return plan;
  const suspects = leavesOf(difference(setOf(plan.suspects), setOf(await findDefaults(runs, plan.suspects))));
  const status = plan.status === 'clean' && suspects.length > 0 ? 'review' : plan.status;
  return { ...plan, status, suspects, suspectsConfirmed: true };
}
