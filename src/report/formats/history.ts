import { yamlText } from '../../input/index.js';
import { stringifyJson } from '../../model/json/text.js';
import { printable, printableLines } from '../../model/text/printable.js';
import type { RunHistory, RunSummary } from '../../run/past/history.js';
import { grid, type Column } from './table/grid.js';
import { Page } from './table/page.js';

export function renderHistory(
  { context, runs, warnings }: RunHistory,
  format: 'table' | 'json' | 'yaml',
): string {
  const document = { schemaVersion: 1, context, runs, warnings };
  if (format === 'json') return `${printableLines(stringifyJson(document, 2))}\n`;
  if (format === 'yaml') return yamlText(document);
  if (runs.length === 0) return `No run is recorded for context ${printable(context)}.\n`;

  const columns: Column<RunSummary>[] = [
    { title: 'ID', cell: ({ id }) => id },
    { title: 'CREATED', cell: ({ created }) => created.replace(/\.\d+/, '') },
    { title: 'USER', cell: ({ user = '' }) => user },
    { title: 'COMMAND', cell: ({ invokedAs, command, now }) => invokedAs ?? command + (now ? ' --now' : '') },
    { title: 'SCOPE', cell: ({ scope = '' }) => scope },
    { title: 'OBJECTS', cell: ({ objects }) => String(objects) },
    { title: 'STATE', cell: stateOf },
  ];
  return [...grid(new Page({ objects: [], contexts: [] }, { color: false }), runs, { columns })].join('');
}

function stateOf({ running, storedIn, undone, undoneObjects, rolledBack, openChecks }: RunSummary): string {
  if (undone) return 'undone';
  return [
    running && 'running',
    undoneObjects > 0 && `${undoneObjects} undone`,
    rolledBack > 0 && `${rolledBack} failed and put back`,
    openChecks > 0 && `${openChecks} not yet checked for health`,
    storedIn === undefined && 'only on this machine',
  ]
    .filter(Boolean)
    .join(', ');
}
