import { objectKey } from '../model/object/object.js';
import type { ExpiredRule } from '../policy/index.js';
import type { ErrorReport, FailureReport, ObjectReport, Report, RunName, Summary } from './model.js';

const EXTRA_STATUSES: Record<Report['command'], Partial<Summary>> = {
  scan: {},
  migrate: {},
  check: {},
  diff: { different: 0 },
  undo: { restorable: 0, restored: 0 },
  verify: { verified: 0, pending: 0, different: 0 },
};

/** Gathers a report: it counts every object, and lists those that have something to say. */
export class ReportBuilder {
  readonly contexts: string[] = [];
  readonly errors: ErrorReport[] = [];
  readonly failing: FailureReport[] = [];
  /** The same for every cluster. */
  expired: ExpiredRule[] = [];
  readonly warnings = new Set<string>();
  readonly journals: string[] = [];
  readonly runs: RunName[] = [];
  private readonly objects: ObjectReport[] = [];
  private readonly summary: Summary;
  private readonly skipped = new Tally();
  private readonly generated = new Tally();
  private readonly bases = new Tally();

  constructor(private readonly command: Report['command']) {
    const counts = { scanned: 0, clean: 0, fixable: 0, review: 0, migrated: 0, skipped: 0, failed: 0 };
    this.summary = { ...counts, ...EXTRA_STATUSES[command] };
  }

  add(object: ObjectReport, listed = true): void {
    this.summary.scanned += 1;
    this.summary[object.status] = (this.summary[object.status] ?? 0) + 1;
    if (object.status === 'skipped') this.countSkipped(object, 1);
    if (object.differences && object.basis) this.bases.add(object.basis, 1);
    if (listed) this.objects.push(object);
  }

  /**
   * Adds the object, in place of what was listed of it.
   * `wasRead` says that an object which is not listed has been counted all the same, as clean.
   */
  replace(object: ObjectReport, wasRead: boolean): void {
    const index = this.objects.findIndex((other) => objectKey(other) === objectKey(object));
    const [listed] = index < 0 ? [] : this.objects.splice(index, 1);
    const status = listed?.status ?? (wasRead && this.summary.clean > 0 ? 'clean' : undefined);
    if (status) {
      this.summary.scanned -= 1;
      this.summary[status] = (this.summary[status] ?? 1) - 1;
      if (listed?.status === 'skipped') this.countSkipped(listed, -1);
    }
    this.add(object);
  }

  addRun(run: RunName): void {
    this.runs.push(run);
    if (run.journal !== undefined) this.journals.push(run.journal);
  }

  /** Takes in all of another report. */
  include(report: Report): this {
    this.contexts.push(...report.contexts);
    this.errors.push(...report.errors);
    this.failing.push(...report.failing);
    this.journals.push(...report.journals);
    this.runs.push(...(report.runs ?? []));
    if (report.expired.length > 0) this.expired = report.expired;
    this.skipped.include(report.skipped);
    this.generated.include(report.generated);
    this.bases.include(report.bases);
    for (const warning of report.warnings) this.warnings.add(warning);
    for (const object of report.objects) this.objects.push(object);
    for (const [status, count] of Object.entries(report.summary) as [keyof Summary, number][]) {
      this.summary[status] = (this.summary[status] ?? 0) + count;
    }
    return this;
  }

  build(preview: boolean): Report {
    return {
      command: this.command,
      preview,
      contexts: [...this.contexts],
      objects: this.objects.toSorted(compareObjects),
      errors: [...this.errors],
      failing: [...this.failing],
      warnings: [...this.warnings],
      summary: { ...this.summary },
      skipped: this.skipped.totals() ?? {},
      generated: this.generated.totals(),
      bases: this.bases.totals(),
      expired: this.expired,
      journals: [...this.journals],
      ...(this.runs.length > 0 && { runs: [...this.runs] }),
      next: [],
    };
  }

  private countSkipped({ reason = 'skipped', generated }: ObjectReport, count: number): void {
    this.skipped.add(reason, count);
    if (generated) this.generated.add(reason, count);
  }
}

class Tally {
  private readonly counts = new Map<string, number>();

  add(name: string, count: number): void {
    this.counts.set(name, (this.counts.get(name) ?? 0) + count);
  }

  include(totals: Record<string, number> = {}): void {
    for (const [name, count] of Object.entries(totals)) this.add(name, count);
  }

  /** Undefined if there is nothing to count. */
  totals(): Record<string, number> | undefined {
    const counted = [...this.counts].filter(([, count]) => count > 0).sort();
    return counted.length > 0 ? Object.fromEntries(counted) : undefined;
  }
}

/** Whether a report without `--all` lists the object. */
export function hasFinding(object: ObjectReport): boolean {
  const { status, reason, kind, staleManagers, fields, scaledByHand, differences = [] } = object;
  if (object.generated) return false;
  if (scaledByHand || staleManagers.length > 0 || fields.length > 0 || differences.length > 0) return true;
  if (status !== 'skipped') return status !== 'clean';
  // Every namespace has a default ServiceAccount, which has no fields and therefore no entries.
  if (reason === 'untracked') return kind !== 'ServiceAccount';
  return reason === 'client-side' || reason === 'ambiguous' || reason === 'locked';
}

export function compareObjects(a: ObjectReport, b: ObjectReport): number {
  return (
    compare(a.context, b.context) ||
    compare(a.namespace, b.namespace) ||
    compare(a.kind, b.kind) ||
    compare(a.name, b.name) ||
    compare(a.apiVersion, b.apiVersion)
  );
}

function compare(a = '', b = ''): number {
  return a < b ? -1 : Number(a > b);
}
