import { yamlText } from '../../input/index.js';
import { stringifyJson } from '../../model/json/text.js';
import { printable, printableLines } from '../../model/text/printable.js';
import type { RunHistory, RunSummary } from '../../run/past/history.js';

export function renderHistory(
  { context, runs, warnings }: RunHistory,
  format: 'table' | 'json' | 'yaml',
): string {
  const document = { schemaVersion: 1, context, runs, warnings };
  if (format === 'json') return `${printableLines(stringifyJson(document, 2))}\n`;
  if (format === 'yaml') return yamlText(document);
  if (runs.length === 0) return `No run is recorded for context ${printable(context)}.\n`;

  const rows = [
    ['ID', 'CREATED', 'USER', 'COMMAND', 'SCOPE', 'OBJECTS', 'STATE'],
    ...runs.map((run) =>
      [
        run.id,
        run.created.replace(/\.\d+/, ''),
        run.user ?? '-',
        run.invokedAs ?? run.command + (run.now ? ' --now' : ''),
        run.scope ?? '-',
        String(run.objects),
        stateOf(run),
      ].map(printable),
    ),
  ];
  const widths = rows[0]?.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  return rows
    .map(
      (row) =>
        `${row
          .map((cell, column) => cell.padEnd(widths?.[column] ?? 0))
          .join('  ')
          .trimEnd()}\n`,
    )
    .join('');
}

function stateOf({ running, storedIn, undone, undoneObjects, rolledBack, openChecks }: RunSummary): string {
  if (undone) return 'undone';
  return (
    [
      running && 'running',
      undoneObjects > 0 && `${undoneObjects} undone`,
      rolledBack > 0 && `${rolledBack} failed and put back`,
      openChecks > 0 && `${openChecks} not yet checked for health`,
      storedIn === undefined && 'only on this machine',
    ]
      .filter(Boolean)
      .join(', ') || '-'
  );
}
