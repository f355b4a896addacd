import { shellCommand } from '../model/text/shell.js';
import { isPruned, type Report } from '../report/index.js';
import type { Invocation } from '../run/load/subject.js';
import { policyFlags, scopeFlags, sourceFlag } from './flags.js';

type Parsed = Record<string, unknown>;
type Step = Report['next'][number];

const SHORT: Record<string, string> = { namespace: '-n', 'all-namespaces': '-A', selector: '-l' };
const IDENTITY = ['kubeconfig', 'as', 'as-group'];
const CLUSTER = [...IDENTITY, 'context', 'all-contexts', 'controller-context'];
export const POLICY_FLAGS = Object.keys({ ...policyFlags, ...sourceFlag });

/** The named flags, as they would be typed again. */
export function retype(flags: Parsed, names: readonly string[]): string[] {
  return names.flatMap((name) => {
    const flag = SHORT[name] ?? `--${name}`;
    return [flags[name]]
      .flat()
      .flatMap((value) => (typeof value === 'string' ? [flag, value] : value === true ? [flag] : []));
  });
}

export function step(purpose: string, ...words: string[]): Step {
  return { purpose, command: shellCommand(['fieldmend', ...words]) };
}

function sameRun(args: unknown[], flags: Parsed): string[] {
  return [
    ...args.map(String),
    ...retype(flags, [...Object.keys(scopeFlags), ...POLICY_FLAGS, 'unblock', 'now', ...CLUSTER]),
  ];
}

export function afterScan(report: Report, args: unknown[], flags: Parsed): Step[] {
  // A dump is read in all its namespaces, and a cluster only in one unless told.
  const widens =
    flags.filename !== undefined &&
    flags.namespace === undefined &&
    !args.some((arg) => String(arg).includes('/'));
  const run = sameRun(args, widens ? { ...flags, 'all-namespaces': true } : flags);
  const where = flags.filename === undefined ? '' : ", on the dump's cluster";
  const { fixable, review } = report.summary;
  const hasSuspects = report.objects.some(({ fields }) => fields.some((field) => field.suspected));
  const hasClientSideLeftovers = report.objects.some(
    ({ reason, fields }) => reason === 'client-side' && fields.some(isPruned),
  );
  const orphans = flags.orphans ? [] : ['--orphans'];
  return [
    fixable > 0 && step('See what will be deleted', 'migrate', ...run, '--dry-run'),
    fixable > 0 && step('Migrate', 'migrate', ...run),
    review > 0 && report.contexts.length <= 1 && step('Decide object by object', 'fix', ...run),
    hasClientSideLeftovers && step('See what --now would delete', 'migrate', ...run, '--now', '--dry-run'),
    hasSuspects && step('Look for orphans', 'migrate', ...run, ...orphans, '--dry-run'),
  ]
    .filter((each) => each !== false)
    .map((next) => ({ ...next, purpose: next.purpose + where }));
}

export function afterMigrate(report: Report, args: unknown[], flags: Parsed): Step[] {
  const run = [...sameRun(args, flags), ...retype(flags, ['plan', 'allow-unchecked'])];
  const deferred = report.objects.some(
    (object) => object.deferred !== undefined && object.deferred !== 'declined',
  );
  if (!report.preview)
    return [
      ...afterWrites(report, flags),
      ...(deferred ? [step('See the rest', 'migrate', ...run, '--dry-run')] : []),
    ];
  if (!report.objects.some(({ status, deferred }) => status === 'fixable' && !deferred)) return [];
  if (typeof flags.out === 'string')
    return [step('Carry out the saved plan', 'migrate', '--plan', flags.out, ...retype(flags, CLUSTER))];
  const caps = ['limit', 'max-rollouts', 'wave'].flatMap((name) =>
    typeof flags[name] === 'number' ? [`--${name}`, String(flags[name])] : [],
  );
  return [step('Migrate', 'migrate', ...run, ...caps, ...retype(flags, ['safe-only', 'wait']))];
}

/** One cluster's journal is named in full: by the time these are run, another may be the latest. */
export function afterWrites({ contexts, objects, journals }: Report, flags: Parsed): Step[] {
  const written = contexts.filter((context) =>
    objects.some((object) => object.context === context && object.status === 'migrated'),
  );
  return written.flatMap((context) => {
    const chosen = flags.context !== undefined || flags['all-contexts'] === true;
    const run = [
      ...(contexts.length === 1 ? journals : []),
      ...retype(flags, IDENTITY),
      ...(chosen ? ['--context', context] : []),
    ];
    if (objects.some(({ forecast }) => forecast?.now))
      return [step('Undo', 'undo', ...run, '--restore-values')];
    const purpose = flags.unblock ? 'Deploy again, then check the result' : 'Check the prune';
    return [step(purpose, 'verify', ...run, '--wait', '15m'), step('Undo', 'undo', ...run)];
  });
}

/** What a remedy repeats of this run. */
export function invocationOf(flags: Parsed): Invocation {
  const policy = POLICY_FLAGS.filter((name) => !['take-edits', 'orphans', 'relabel-versions'].includes(name));
  return {
    words: retype(flags, [...policy, ...IDENTITY, 'controller-context']),
    namesContext: flags.context !== undefined || flags['all-contexts'] === true,
  };
}
