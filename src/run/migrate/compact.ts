// A run keeps every planned write until the user has said yes. Objects repeat each other's entries and decisions, so
// equal parts are kept once.
import { ValueTable } from '../../model/json/value-table.js';
import type { Migration } from '../execute/migration.js';
import type { ObjectResult } from '../result.js';

const parts = new ValueTable<unknown>(50_000);

export function compactResult(result: ObjectResult): ObjectResult {
  const { subject, plan } = result;
  if (!subject || !plan) return result;
  const live = parts.share(subject.live);
  return {
    ...result,
    subject: { ...subject, live },
    plan: { ...plan, decisions: parts.share(plan.decisions) },
  };
}

export function compactMigration<Planned extends Pick<Migration, 'write' | 'values'>>(
  migration: Planned,
): Planned {
  const { write, values } = migration;
  const [before, after] = [parts.share(write.before), parts.share(write.after)];
  return { ...migration, write: { ...write, before, after }, values: parts.share(values) };
}
