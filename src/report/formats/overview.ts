import { stringifyJson } from '../../model/json/text.js';
import type { ChangeReport, FieldReport, ObjectReport, Report } from '../model.js';
import {
  fieldsIn,
  forecastTotals,
  groupChanges,
  groupPruned,
  occurrences,
  type FieldGroup,
  type Shared,
} from '../totals.js';
import {
  apps,
  causes,
  deferrals,
  describeApp,
  keptFields,
  leftAlone,
  relabels,
  warnings,
} from './findings.js';
import { NO_FORECAST, PRUNE_NOTICE, UNCHECKED, type Names } from './words.js';

// What the Markdown and HTML reports say above their objects. Not escaped.

export type Cell = string | number | { code: string };

export interface Section {
  title: string;
  note?: string;
  columns: string[];
  rows: Cell[][];
  /** Not about what changes or went wrong, so it can start folded. */
  minor?: boolean;
}

function section(title: string, columns: string[], rows: Cell[][], note?: string): Section {
  return { title, columns, rows, note };
}

export function titleOf({ command, preview }: Report): string {
  if (command === 'scan') return 'Ownership audit';
  if (command === 'verify') return 'Verification';
  return `${command === 'undo' ? 'Undo' : 'Migration'}${preview ? ' preview' : ''}`;
}

export function figures({ command, preview, objects }: Report) {
  const figure = (value: number, noun: string, rest: string) => ({
    value,
    label: `${noun}${value === 1 ? '' : 's'} ${rest}`,
  });
  const { written, deleted, changed, added, rolling } = forecastTotals(objects);
  const kept = (among: ObjectReport[]) => figure(fieldsIn(keptFields(among)), 'field', 'kept');
  switch (command) {
    case 'scan':
      return [
        figure(written.length, 'object', 'to migrate'),
        figure(occurrences(groupPruned(objects)), 'field', 'deleted or reset'),
        kept(objects),
      ];
    case 'migrate':
      return [
        figure(written.length, 'object', preview ? 'to migrate' : 'migrated'),
        figure(deleted, 'value', 'deleted'),
        ...(changed + added > 0 ? [figure(changed + added, 'value', 'changed')] : []),
        figure(rolling.length, 'workload', 'will roll'),
        kept(written),
      ];
    case 'undo':
      return [
        figure(written.length, 'object', preview ? 'to restore' : 'restored'),
        figure(changed + added, 'value', 'put back'),
      ];
    case 'check':
    case 'verify':
      return [];
  }
}

export function noticeOf({ command, objects }: Report): string | undefined {
  return command === 'migrate' && forecastTotals(objects).changing.length > 0 ? PRUNE_NOTICE : undefined;
}

export function errorSection({ errors }: Report, { severalContexts }: Names): Section {
  const rows = errors.map(({ context, resource, message }) => [
    { code: severalContexts && context ? `${resource} in ${context}` : resource },
    message,
  ]);
  return { title: 'Could not be read', columns: ['Resource', 'Error'], rows };
}

/** The sections that have something to say, the gravest first. */
export function overview(report: Report, names: Names): Section[] {
  const { objects, command } = report;
  const { rolling, unchecked } = forecastTotals(objects);
  const where = (listed: ObjectReport[]): Cell[] => [listed.length, names.some(listed)];
  const grouped = (title: string, columns: string[], rows: Cell[][], note?: string) =>
    section(title, [...columns, 'Objects', 'Which'], rows, note);
  const each = (title: string, listed: ObjectReport[], note?: string) =>
    section(
      title,
      ['Object'],
      listed.map((object) => [names.object(object)]),
      note,
    );
  const paths = (groups: Shared<FieldReport>[], ...why: string[]) =>
    groups.map(({ item, objects }) => [{ code: item.path }, ...why, ...where(objects)]);
  const phrases = (groups: Shared<string>[]) => groups.map(({ item, objects }) => [item, ...where(objects)]);
  const stopped = (title: string, status: ObjectReport['status']) =>
    grouped(
      title,
      ['Reason', 'Next step'],
      causes(objects, status).flatMap(({ reason, hints }) =>
        [...hints].map(([hint, listed]) => [reason, hint ?? '', ...where(listed)]),
      ),
    );
  const changes = groupChanges(objects).map(({ item, objects }) => [
    { code: item.path },
    { code: describeChange(item) },
    ...where(objects),
  ]);
  const reasons = (groups: FieldGroup[]) => groups.flatMap((group) => paths(group.paths, group.why));

  const major: Section[] = [
    stopped('Failed', 'failed'),
    stopped('Not as forecast', 'different'),
    command === 'scan'
      ? grouped('Deleted or reset to its default', ['Field'], paths(groupPruned(objects)), NO_FORECAST)
      : grouped(
          command === 'undo' ? 'Values put back' : 'What will be deleted or changed',
          ['Field', 'Value'],
          changes,
        ),
    each('What will restart', rolling),
    each('Unchecked forecasts', unchecked, `Each is a ${UNCHECKED}.`),
    grouped('Kept', ['Field', 'Why'], reasons(keptFields(objects.filter(({ deferred }) => !deferred)))),
    { title: 'Warnings', columns: ['Warning'], rows: warnings(report, names).map((warning) => [warning]) },
  ];
  const prunes = (command === 'undo' ? [] : apps(objects)).map((app) => [
    describeApp(app, names),
    app.objects.length,
    { code: app.item.reconcile },
  ]);
  const journals = report.journals.map((code) => [{ code }]);
  const steps = report.next.map(({ purpose, command: code }) => [purpose, { code }]);
  const minor: Section[] = [
    grouped('Left alone', ['Field', 'Why'], reasons(leftAlone(objects))),
    grouped('API versions to relabel', ['Change'], phrases(relabels(objects))),
    grouped('Left for later', ['Why'], phrases(deferrals(objects))),
    stopped('Skipped', 'skipped'),
    section('When the prune comes', ['App', 'Objects', 'To do it now'], prunes),
    section('Journals', ['File'], journals),
    section('Next', ['Step', 'Command'], steps),
  ];
  return [...major, ...minor.map((section) => ({ ...section, minor: true }))].filter(
    ({ rows }) => rows.length > 0,
  );
}

function describeChange({ from, to }: ChangeReport): string {
  if (to === undefined) return stringifyJson(from);
  return `${from === undefined ? '(absent)' : stringifyJson(from)} → ${stringifyJson(to)}`;
}
