import {
  entryWithOtherPaths,
  findDefaults,
  findUnowned,
  omittedKeys,
  withKeys,
  type DryRuns,
} from '../../forecast/index.js';
import { difference, EMPTY, leavesOf, setOf, union, type FieldSet } from '../../model/fieldset/index.js';
import type { KubeObject } from '../../model/object/index.js';
import { isBuiltIn, KEEPER, ownedFields, parseEntries } from '../../model/ownership/index.js';
import { planObject, type Facts, type Plan } from '../../plan/index.js';
import type { Policy, Rule } from '../../policy/index.js';
import { Appraisal, type Appraised } from './assessor.js';

/** The guards that cannot be told from a kept field's path. */
const FORECAST_RULES: Rule[] = ['changed-default', 'partial-manifest'];

export function unprotectsForecastRule(policy: Policy): boolean {
  return policy.unprotect.some((rule) => FORECAST_RULES.includes(rule));
}

/** The final plan and forecast for a live object, with what the policy asks to have searched for first. */
export async function appraise(
  runs: DryRuns,
  policy: Policy,
  known: Facts,
): Promise<Appraised & { warnings: string[] }> {
  const facts = { ...known, manifest: await withListKeys(runs, known.manifest), whole: true };
  const warnings: string[] = [];
  const searches = policy.orphans || unprotectsForecastRule(policy);
  if (searches && (planObject(runs.live, policy, facts).skip?.reason ?? 'opted-out') === 'opted-out') {
    if (policy.orphans) facts.orphans = await findOrphans(runs, facts, warnings);
    if (unprotectsForecastRule(policy)) facts.released = await findReleased(runs, policy, facts);
  }
  const appraised = await new Appraisal(runs, policy, facts).run();
  const plan = facts.orphans
    ? { ...appraised.plan, suspects: [] }
    : await confirmSuspects(runs, appraised.plan);
  return { ...appraised, plan, warnings };
}

/** Which item a manifest means can hang on a key that it omits, and whose default only the CRD knows. */
async function withListKeys(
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
  { manifest }: Facts,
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
async function findReleased(runs: DryRuns, policy: Policy, facts: Facts): Promise<FieldSet> {
  const entries = parseEntries(runs.live.metadata.managedFields);
  const kept = ownedFields(entries.filter(({ manager }) => manager === KEEPER));
  if (kept.children.size === 0) return EMPTY;
  const { holds } = await new Appraisal(
    runs,
    { ...policy, unprotect: [] },
    { ...facts, released: kept },
  ).run();
  const rules = policy.unprotect.filter((rule) => FORECAST_RULES.includes(rule));
  return union(...rules.map((rule) => holds.get(rule) ?? EMPTY));
}

/** With the live object at hand, a suspected orphan is either gone, a mere default, or real. */
async function confirmSuspects(runs: DryRuns, plan: Plan): Promise<Plan> {
  if (plan.suspects.length === 0) return plan;
  if (entryWithOtherPaths(runs.live, parseEntries(runs.live.metadata.managedFields))) return plan;
  const suspects = leavesOf(difference(setOf(plan.suspects), setOf(await findDefaults(runs, plan.suspects))));
  const status = plan.status === 'clean' && suspects.length > 0 ? 'review' : plan.status;
  return { ...plan, status, suspects, suspectsConfirmed: true };
}
