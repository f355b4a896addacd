import { objectKey } from '../model/object/object.js';
import type { ExpiredRule } from '../policy/index.js';
import type { ErrorReport, FailureReport, ObjectReport, Report, Summary } from './model.js';

const EXTRA_STATUSES: Record<Report['command'], Partial<Summary>> = {
  scan: {},
  migrate: {},
  check: {},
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
  private readonly objects: ObjectReport[] = [];
  private readonly summary: Summary;
  private readonly skipped = new Map<string, number>();

  constructor(private readonly command: Report['command']) {
    const counts = { scanned: 0, clean: 0, fixable: 0, review: 0, migrated: 0, skipped: 0, failed: 0 };
    this.summary = { ...counts, ...EXTRA_STATUSES[command] };
  }

  add(object: ObjectReport, listed = true): void {
    this.summary.scanned += 1;
    this.summary[object.status] = (this.summary[object.status] ?? 0) + 1;
    if (object.status === 'skipped') this.countSkipped(object.reason ?? 'skipped', 1);
    if (listed) this.objects.push(object);
  }

  /** Adds the object, in place of what may have been listed of it. */
  replace(object: ObjectReport): void {
    const index = this.objects.findIndex((other) => objectKey(other) === objectKey(object));
    for (const { status, reason = status } of index < 0 ? [] : this.objects.splice(index, 1)) {
      this.summary.scanned -= 1;
      if (status === 'skipped') this.countSkipped(reason, -1);
      this.summary[status] = (this.summary[status] ?? 1) - 1;
    }
    this.add(object);
  }

  /** Takes in all of another report. */
  include(report: Report): this {
    this.contexts.push(...report.contexts);
    this.errors.push(...report.errors);
    this.failing.push(...report.failing);
    this.journals.push(...report.journals);
    if (report.expired.length > 0) this.expired = report.expired;
    for (const [reason, count] of Object.entries(report.skipped)) this.countSkipped(reason, count);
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
      skipped: Object.fromEntries([...this.skipped].filter(([, count]) => count > 0).sort()),
      expired: this.expired,
      journals: [...this.journals],
      next: [],
    };
  }

  private countSkipped(reason: string, count: number): void {
    this.skipped.set(reason, (this.skipped.get(reason) ?? 0) + count);
  }
}

/** Whether a report without `--all` lists the object. */
export function hasFinding(object: ObjectReport): boolean {
  const { status, reason, kind, staleManagers, fields, scaledByHand } = object;
  if (scaledByHand || staleManagers.length > 0 || fields.length > 0) return true;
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
