import type { AppFailure } from '../deployers/index.js';
import { getOrAdd } from '../model/memo.js';
import { compareRefs } from '../model/object/names.js';
import { objectKey } from '../model/object/object.js';
import type { ExpiredRule } from '../policy/index.js';
import type { RunName } from '../run/past/run-name.js';
import type { DeployerLine, ObjectResult } from '../run/result.js';
import type { Results } from '../run/ui.js';
import type { Invocation } from './describe-apply.js';
import { describeResult } from './describe.js';
import type { DeployerReport, ErrorReport, FailureReport, ObjectReport, Report, Summary } from './model.js';
import { byRisk } from './totals.js';

const USUAL_STATUSES = { clean: 0, fixable: 0, review: 0, migrated: 0, skipped: 0, failed: 0 };
const NO_VERDICTS = { passes: 0, new: 0, conflict: 0, refused: 0, stuck: 0 };

const NO_STANDINGS = { deployed: 0, contested: 0, 'left-behind': 0, unmanaged: 0 };

const EXTRA_STATUSES: Record<Report['command'], Partial<Summary>> = {
  scan: {},
  migrate: {},
  check: {},
  inventory: { listed: 0 },
  diff: { different: 0 },
  undo: { restorable: 0, restored: 0 },
  verify: { verified: 0, pending: 0, different: 0 },
};

export interface Reporting {
  command: Report['command'];
  /** List the objects that have nothing to say, too. */
  listsAll?: boolean;
  invocation?: Invocation;
  /** Marks what `--baseline` has. */
  markKnown?: (object: ObjectReport) => ObjectReport;
}

/** Gathers the results of a run, over all its clusters, into one report. */
export class ReportBuilder {
  private readonly parts = new Map<string | undefined, ReportPart>();

  constructor(private readonly reporting: Reporting) {}

  readonly resultsFor = (context?: string): ReportPart => {
    return getOrAdd(this.parts, context, () => new ReportPart(this.reporting, context));
  };

  /** One cluster's results so far, with what `addPlanned` adds. The run's own results stay as they are. */
  preview(context: string, addPlanned: (preview: Results) => void): Report {
    const part = new ReportPart(this.reporting, context).include(this.resultsFor(context));
    addPlanned(part);
    return part.build([context], true);
  }

  /** `preview`: nothing was written. */
  build(preview: boolean): Report {
    const whole = new ReportPart(this.reporting);
    for (const part of this.parts.values()) whole.include(part);
    const contexts = [...this.parts.keys()].filter((context) => context !== undefined);
    return whole.build(contexts, preview);
  }
}

type Tally = 'status' | 'skipped' | 'generated' | 'basis' | 'verdict' | 'standing';

/** One cluster's part of a report. It counts every object, and lists those that have something to say. */
class ReportPart implements Results {
  expired: ExpiredRule[] = [];
  private readonly errors: ErrorReport[] = [];
  private readonly failing: FailureReport[] = [];
  private readonly warnings = new Set<string>();
  private readonly deployers: DeployerReport[] = [];
  private readonly runs: RunName[] = [];
  private readonly objects = new Set<ObjectReport>();
  /** By a `Tally`, a space and a name, such as `status clean`. */
  private readonly counts = new Map<string, number>();

  constructor(
    private readonly reporting: Reporting,
    private readonly context?: string,
  ) {}

  get isIncomplete(): boolean {
    return this.errors.length > 0 || (this.counts.get('status failed') ?? 0) > 0;
  }

  add(result: ObjectResult, isAskedFor = false): () => void {
    const { command, listsAll, invocation, markKnown } = this.reporting;
    const described = describeResult(result, invocation);
    const object = markKnown?.(described) ?? described;
    this.count(object, 1);
    const isOnlyCounted = command === 'inventory' && object.generated;
    if (!isOnlyCounted && (listsAll || isAskedFor || isListed(command, object))) this.objects.add(object);
    return () => this.remove(object);
  }

  replace(result: ObjectResult, wasRead: boolean): void {
    const listed = [...this.objects].find((other) => objectKey(other) === objectKey(result));
    if (listed) this.remove(listed);
    else if (wasRead && this.counts.get('status clean')) this.bump('status clean', -1);
    this.add(result, true);
  }

  warn(...warnings: string[]): void {
    for (const warning of warnings) this.warnings.add(warning);
  }

  addGap(resource: string, message: string): void {
    this.errors.push({ context: this.context, resource, message });
  }

  addFailingApp(failure: AppFailure): void {
    this.failing.push({ context: this.context, ...failure });
  }

  addDeployer(line: DeployerLine): void {
    this.deployers.push({ context: this.context, ...line });
  }

  addRun(run: RunName): void {
    this.runs.push(run);
  }

  include(other: ReportPart): this {
    this.errors.push(...other.errors);
    this.failing.push(...other.failing);
    this.runs.push(...other.runs);
    this.deployers.push(...other.deployers);
    this.warn(...other.warnings);
    if (other.expired.length > 0) this.expired = other.expired;
    for (const object of other.objects) this.objects.add(object);
    for (const [key, count] of other.counts) this.bump(key, count);
    return this;
  }

  build(contexts: string[], preview: boolean): Report {
    const { command } = this.reporting;
    const totals = (tally: Tally) => totalsOf(this.counts, tally);
    const scanned = Object.values(totals('status') ?? {}).reduce((sum, count) => sum + count, 0);
    const objects = [...this.objects].sort(compareObjects);
    return {
      command,
      preview,
      contexts,
      objects: command === 'inventory' ? byRisk(objects, ({ risk }) => risk) : objects,
      errors: this.errors,
      failing: this.failing,
      expired: this.expired,
      warnings: [...this.warnings],
      summary: { scanned, ...USUAL_STATUSES, ...EXTRA_STATUSES[command], ...totals('status') },
      skipped: totals('skipped') ?? {},
      generated: totals('generated'),
      bases: totals('basis'),
      ...(command === 'check' && { verdicts: { ...NO_VERDICTS, ...totals('verdict') } }),
      ...(command === 'inventory' && {
        deployers: this.deployers,
        standings: { ...NO_STANDINGS, ...totals('standing') },
      }),
      journals: this.runs.flatMap(({ journal }) => journal ?? []),
      ...(this.runs.length > 0 && { runs: this.runs }),
      next: [],
    };
  }

  private remove(object: ObjectReport): void {
    this.objects.delete(object);
    this.count(object, -1);
  }

  private count(object: ObjectReport, step: number): void {
    const { status, reason = 'skipped', generated, differences, basis, apply, standing } = object;
    this.bump(`status ${status}`, step);
    if (status === 'skipped') this.bump(`skipped ${reason}`, step);
    if (status === 'skipped' && generated) this.bump(`generated ${reason}`, step);
    if (differences && basis) this.bump(`basis ${basis}`, step);
    if (standing) this.bump(`standing ${standing}`, step);
    if (apply) this.bump(`verdict ${apply.verdict}`, step);
  }

  private bump(key: string, step: number): void {
    this.counts.set(key, (this.counts.get(key) ?? 0) + step);
  }
}

/** Undefined if there is nothing to count. */
function totalsOf(counts: ReadonlyMap<string, number>, tally: Tally): Record<string, number> | undefined {
  const own = [...counts].filter(([key, count]) => count > 0 && key.startsWith(`${tally} `)).sort();
  return own.length > 0
    ? Object.fromEntries(own.map(([key, count]) => [key.slice(tally.length + 1), count]))
    : undefined;
}

/** Whether a report without `--all` lists the object. */
function isListed(command: Report['command'], object: ObjectReport): boolean {
  const { apply, warnings } = object;
  if (command === 'inventory') return false;
  if (command === 'check')
    return (
      !apply ||
      !['passes', 'new'].includes(apply.verdict) ||
      (apply.held ?? apply.overwrites ?? apply.volatile ?? warnings) !== undefined
    );
  return command === 'undo' || command === 'verify' || hasFinding(object);
}

export function hasFinding(object: ObjectReport): boolean {
  const { status, reason, kind, staleManagers, fields, scaledByHand, differences = [] } = object;
  if (object.generated) return false;
  if (
    scaledByHand ||
    object.movedFrom ||
    object.known ||
    staleManagers.length > 0 ||
    fields.length > 0 ||
    differences.length > 0
  )
    return true;
  if (status !== 'skipped') return status !== 'clean';
  // Every namespace has a default ServiceAccount, which has no fields and therefore no entries.
  if (reason === 'untracked') return kind !== 'ServiceAccount';
  return reason === 'client-side' || reason === 'ambiguous' || reason === 'locked';
}

export function compareObjects(a: ObjectReport, b: ObjectReport): number {
  const [first = '', second = ''] = [a.context, b.context];
  return first === second ? compareRefs(a, b) : first < second ? -1 : 1;
}
