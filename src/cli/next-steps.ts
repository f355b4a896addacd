import { groupBy } from '../model/group.js';
import { fullName, typeAndName } from '../model/object/names.js';
import { shellCommand } from '../model/text/shell.js';
import { isHiddenIn } from '../report/formats/secret-values.js';
import {
  driftOf,
  fieldDriftOf,
  isPruned,
  isWritten,
  needsAllowing,
  staysBlocked,
  type DifferenceReport,
  type Invocation,
  type ObjectReport,
  type Report,
} from '../report/index.js';
import { NOT_DEPLOYED } from '../run/load/rendered-apps.js';
import { appSourceFlags, policyFlags, scopeFlags, sourceFlag } from './flags.js';
import { rendersApps } from './options.js';
import { withoutSecrets } from './secrets.js';

type Parsed = Record<string, unknown>;
type Step = Report['next'][number];

const SHORT: Record<string, string> = { namespace: '-n', 'all-namespaces': '-A', selector: '-l' };
const IDENTITY = ['kubeconfig', 'as', 'as-group'];
export const CLUSTER = [...IDENTITY, 'context', 'all-contexts', 'controller-context'];
export const POLICY_FLAGS = Object.keys({ ...policyFlags, ...sourceFlag });
export const APP_SOURCE_FLAGS = Object.keys(appSourceFlags);
const DIFF_FLAGS = [...Object.keys(scopeFlags), 'config', 'to', 'keep', 'source', ...CLUSTER];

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
  const readsPipe = words.includes('-');
  return {
    purpose: readsPipe ? `${purpose}, with the same manifests piped in` : purpose,
    command: shellCommand(['fieldmend', ...words]),
  };
}

function sameRun(args: unknown[], flags: Parsed): string[] {
  return [
    ...args.map(String),
    ...retype(flags, [
      ...Object.keys(scopeFlags),
      ...POLICY_FLAGS,
      ...APP_SOURCE_FLAGS,
      'unblock',
      'now',
      ...CLUSTER,
    ]),
  ];
}

export function afterScan(report: Report, args: unknown[], flags: Parsed): Step[] {
  // A dump is read in all its namespaces, and a cluster only in one unless told.
  const widens =
    flags.filename !== undefined &&
    flags.namespace === undefined &&
    !args.some((arg) => String(arg).includes('/'));
  const scope = widens ? { ...flags, 'all-namespaces': true } : flags;
  const run = sameRun(args, scope);
  const where = flags.filename === undefined ? '' : ", on the dump's cluster";
  const { fixable, review } = report.summary;
  const hasSuspects = report.objects.some(({ fields }) => fields.some((field) => field.suspected));
  const hasClientSideLeftovers = report.objects.some(
    ({ reason, fields }) => reason === 'client-side' && fields.some(isPruned),
  );
  const orphans = flags.orphans ? [] : ['--orphans'];
  // `fix` takes one cluster at a time.
  const canFix = report.contexts.length <= 1 && !flags['all-contexts'];
  const hasWork = fixable + review > 0 || hasClientSideLeftovers;
  return [
    canFix && hasWork && step('See what would be deleted', 'fix', ...run, '--dry-run'),
    canFix && hasWork && step('Fix it, object by object', 'fix', ...run),
    fixable > 0 && step('See what a bulk migration would delete', 'migrate', ...run, '--dry-run'),
    !canFix &&
      hasClientSideLeftovers &&
      step('See what --now would delete', 'migrate', ...run, '--now', '--dry-run'),
    hasSuspects && step('Look for orphans', canFix ? 'fix' : 'migrate', ...run, ...orphans, '--dry-run'),
    step(
      'A scan reads no values. Compare them with what is deployed',
      'diff',
      ...args.map(String),
      ...retype(scope, DIFF_FLAGS),
    ),
  ]
    .filter((each) => each !== false)
    .map((next) => ({ ...next, purpose: next.purpose + where }));
}

/** The ways out of a difference: to repair the cluster, or to bring the manifests up to date. */
export function afterDiff(report: Report, args: unknown[], flags: Parsed): Step[] {
  const { contexts, objects } = report;
  const repairs = contexts.flatMap((context) => {
    const own = objects.filter((object) => object.context === context);
    const consent = consentFor(
      own.filter((object) => !object.movedFrom && !isContested(object)).flatMap(fieldDriftOf),
    );
    if (!consent) return [];
    const verb = report.warnings.some((each) => each.includes(NOT_DEPLOYED))
      ? 'Once the checkout is deployed, remove'
      : 'Remove';
    const purpose = `${verb} what is extra, and clear the way for the next apply${contexts.length > 1 ? `, in ${context}` : ''}`;
    if (flags.deploy)
      return {
        purpose: `${purpose}: run this again with \`${shellCommand(['fix', ...consent])}\` in place of \`diff\``,
      };
    // `fix` takes one cluster at a time.
    const one = contexts.length > 1 || flags['all-contexts'] ? { context, 'all-contexts': false } : {};
    return step(purpose, 'fix', ...consent, ...sameRun(args, { ...flags, ...one }));
  });

  repairs.push(...afterMoves(report, flags));
  if (!rendersApps(flags) && !flags.deploy && objects.some(({ outOfSync, known }) => outOfSync && !known))
    repairs.push(
      step(
        'See what Argo CD finds OutOfSync',
        'diff',
        ...sameRun(args, { ...flags, source: undefined, argocd: true }),
      ),
    );
  const hasLiveValues = objects
    .flatMap(driftOf)
    .some(({ live, by }) => live !== undefined && by !== 'deployer');
  if (!hasLiveValues || flags.output === 'patch') return repairs;
  const purpose = 'To keep a live value, print it as a patch for your manifests';
  return [
    ...repairs,
    flags.deploy
      ? { purpose: `${purpose}: run this again with \`diff -o patch\`` }
      : step(purpose, 'diff', ...sameRun(args, flags), '-o', 'patch'),
  ];
}

/** Until that is settled, either side's fields may be the ones to keep. */
const isContested = (object: ObjectReport) => driftOf(object).some(({ kind }) => kind === 'contested');

/** While a former controller owns an object's fields, none that leaves the manifests is pruned. */
function afterMoves({ objects, contexts }: Report, flags: Parsed): Step[] {
  const moved = objects.filter(
    (object) => object.movedFrom && object.listedBy?.length === 1 && !isContested(object),
  );
  const byApp = groupBy(moved, ({ context, listedBy }) => [context, listedBy].join());
  return Array.from(byApp.values(), (own) => {
    const { context, listedBy: [app = ''] = [], target = '' } = own[0] ?? {};
    const former = [...new Set(own.flatMap(({ movedFrom = [] }) => movedFrom))];
    const one = contexts.length > 1 || flags['all-contexts'] ? { context, 'all-contexts': false } : {};
    return step(
      `Finish the move to ${app}, so that it alone owns its fields`,
      ...['fix', '--app', app, '--to', target, ...former.flatMap((manager) => ['--from', manager])],
      ...retype({ ...flags, ...one }, ['config', 'keep', 'source', ...CLUSTER]),
    );
  });
}

export function afterInventory({ objects }: Report, args: unknown[], flags: Parsed): Step[] {
  const hasWaysOut = objects.some(({ standing, status }) => status === 'review' && standing !== 'unmanaged');
  const run = [...args.map(String), ...retype(flags, DIFF_FLAGS)];
  return hasWaysOut ? [step('See the way out for what is contested or left behind', 'diff', ...run)] : [];
}

/** The flags that `fix` needs for these differences. Undefined if the next apply settles them all by itself. */
function consentFor(drift: DifferenceReport[]): string[] | undefined {
  const open = drift.filter(({ kind, nextApply }) =>
    kind === 'extra' ? nextApply !== 'resets' : nextApply === 'conflicts',
  );
  const repairable = open.filter(({ by, kind, displaced }) =>
    by === 'unknown' ? displaced : !['deployer', 'kept'].includes(by) || kind !== 'extra',
  );
  if (repairable.length === 0) return undefined;
  const hasEdits = repairable.some(
    ({ kind, by, atomic }) =>
      kind === 'extra' &&
      (['person', 'restore', 'nobody'].includes(by) || (atomic && by === 'former-deployer')),
  );
  const unknown = new Set(repairable.flatMap(({ by, manager }) => (by === 'unknown' && manager) || []));
  return [
    ...(hasEdits ? ['--take-edits'] : []),
    ...[...unknown].sort().flatMap((manager) => ['--from', manager]),
  ];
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

/** The run is named, because another may be the latest by the time these are run. */
export function afterWrites({ contexts, objects, runs = [] }: Report, flags: Parsed): Step[] {
  const written = contexts.filter((context) =>
    objects.some((object) => object.context === context && object.status === 'migrated'),
  );
  return written.flatMap((context) => {
    const chosen = flags.context !== undefined || flags['all-contexts'] === true;
    const run = [
      // A file that the user chose, and that the cluster has no copy of, may well be taken to another machine.
      ...runs
        .filter((each) => each.context === context)
        .map(({ id, journal = id, storedIn }) => (flags.journal && storedIn === undefined ? journal : id)),
      ...retype(flags, ['config', ...IDENTITY]),
      ...(chosen ? ['--context', context] : []),
    ];
    const own = objects.filter((object) => object.context === context && object.status === 'migrated');
    const handovers = own.filter(({ forecast }) => !forecast?.now);
    const undo = step('Undo', 'undo', ...run, ...(handovers.length < own.length ? ['--restore-values'] : []));
    if (handovers.length === 0) return [undo];
    const awaitsDeploy = flags.unblock === true || handovers.some(({ forecast }) => forecast?.awaitsDeploy);
    if (objects.some((object) => object.context === context && staysBlocked(object)))
      return [
        step('The deploy would still fail. Once one has succeeded, check the result', 'verify', ...run),
        undo,
      ];
    return awaitsDeploy
      ? [step('Deploy, then check the result', 'verify', ...run), undo]
      : [step('Check the prune', 'verify', ...run, '--wait', '15m'), undo];
  });
}

export function afterFix(report: Report, args: unknown[], flags: Parsed): Step[] {
  if (!report.preview) return afterWrites(report, flags);
  if (!report.objects.some(isWritten)) return [];
  if (flags.deploy) return [{ purpose: 'To fix it, run this again without --dry-run' }];
  return [step('Fix it', 'fix', ...sameRun(args, flags), ...retype(flags, ['wait', 'allow-unchecked']))];
}

/** One `fix` command for all that `check` has found and can cure. `paths` are the manifests that it was given. */
export function afterCheck({ objects }: Report, paths: string[], flags: Parsed): Step[] {
  const curable = objects.filter(({ remedy }) => remedy);
  const meetsSwitch = objects.some(({ apply }) => apply?.conflictsOnSwitch);
  return [
    ...(curable.length > 0 ? [fixStep(curable, paths, flags)] : []),
    ...allowStep(objects),
    ...(meetsSwitch ? [switchStep(paths, flags)] : []),
  ];
}

const MOST_NAMED = 8;

/** An object that another deployer lists is to be kept, so it gets no flag. Naming a cause covers all that it takes along. */
function allowStep(objects: ObjectReport[]): Step[] {
  const open = objects.filter((object) => needsAllowing(object) && object.apply?.hazard !== 'contested');
  const names = [...new Set(open.map((object) => object.apply?.because ?? fullName(object)))];
  if (names.length === 0) return [];
  const flags = shellCommand(names.flatMap((name) => ['--allow-delete', name]));
  return [{ purpose: `If these deletions are meant, run this again with \`${flags}\`` }];
}

function fixStep(curable: ObjectReport[], paths: string[], flags: Parsed): Step {
  const purpose = flags.repo ? 'Once this is merged and checked out, clear the way' : 'Clear the way';
  const consent = [
    ...new Map(curable.flatMap(consentPairs).map((pair) => [pair.join(' '), pair])).values(),
  ].flat();
  const names = curable.map(typeAndName);
  const namespaces = [...new Set(curable.flatMap(({ namespace }) => namespace ?? []))];
  // A flag that frees one object's field must not reach other objects, so the objects are named where they can be.
  const isNamed =
    namespaces.length <= 1 &&
    !isHiddenIn(withoutSecrets([...names, ...namespaces].join(' '))) &&
    (consent.length > 0 || names.length <= MOST_NAMED);
  if (flags.deploy) {
    const words = shellCommand(['fix', ...(isNamed && consent.length > 0 ? names : []), ...consent]);
    return { purpose: `${purpose}: run this again with \`${words}\` in place of \`check\`` };
  }

  const where = namespaces.flatMap((namespace) => ['-n', namespace]);
  const given = paths.length > 0 && !flags['all-namespaces'] ? where : retype(flags, Object.keys(scopeFlags));
  const rest = retype({ ...flags, source: paths }, [...POLICY_FLAGS, ...APP_SOURCE_FLAGS, ...CLUSTER]);
  const scope = isNamed ? [...names, ...where] : given;
  return step(purpose, 'fix', ...scope, ...rest, ...consent);
}

/** Each flag that the object's remedy needs, with its value. A path is narrowed to the object's kind. */
function consentPairs({ kind, remedy }: ObjectReport): [string, string][] {
  const words = remedy?.flags ?? [];
  return words.flatMap((flag, index): [string, string][] => {
    const value = words[index + 1] ?? '';
    return index % 2 === 0 ? [[flag, flag === '--take' ? `${kind}:${value}` : value]] : [];
  });
}

function switchStep(paths: string[], flags: Parsed): Step {
  const purpose = "See what Helm's switch to server-side apply would meet";
  if (flags.deploy) return { purpose: `${purpose}: run this again with Helm 4 and --server-side=true` };
  return step(purpose, 'check', ...sameRun(paths, flags), '--to', 'helm');
}

/** What a printed command repeats of this run. */
export function invocationOf(flags: Parsed, writingCommand = 'fix'): Invocation {
  const policy = POLICY_FLAGS.filter((name) => !['take-edits', 'orphans', 'relabel-versions'].includes(name));
  const cluster = [...IDENTITY, 'controller-context'];
  return {
    // Only `fix` can render apps.
    unblock: rendersApps(flags) ? ['fix'] : ['migrate', '--unblock'],
    words: retype(flags, [...policy, ...APP_SOURCE_FLAGS, ...cluster]),
    rerun: [
      writingCommand,
      ...retype(flags, [...POLICY_FLAGS, ...APP_SOURCE_FLAGS, 'now', 'unblock', ...cluster]),
    ],
    namesContext: flags.context !== undefined || flags['all-contexts'] === true,
  };
}
