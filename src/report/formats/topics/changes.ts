import { count, someOf } from '../../../model/text/words.js';
import type { ChangeReport, ObjectReport, Report } from '../../model.js';
import {
  byTiming,
  changesOf,
  deletionsOf,
  isOpen,
  isWritten,
  leftoversOf,
  manifestChangesOf,
  NOW,
  takeoversOf,
  timingOf,
} from '../../totals.js';
import { shortPair } from '../long-values.js';
import { NO_FORECAST, shortValue, type Names } from '../words.js';
import { appOf, findingsOf, type Finding, type Topic } from './topic.js';

// What goes or changes, each cause under its own heading.

const LABELS = { group: 'App' };

/** What a scan has in place of changes. */
export function prunedTopic(objects: readonly ObjectReport[], names: Names): Topic {
  return leftoverTopic('Would be deleted', objects.filter(isWritten), names, NO_FORECAST);
}

export function clientSideTopic(objects: readonly ObjectReport[], names: Names): Topic {
  const skipped = objects.filter(({ status }) => status === 'skipped');
  const note = 'A client-side deployer never deletes these. "fieldmend fix" does.';
  return leftoverTopic('Leftovers in skipped objects', skipped, names, note);
}

function leftoverTopic(title: string, objects: readonly ObjectReport[], names: Names, note: string): Topic {
  const findings = findingsOf(objects, (object) =>
    deletionsOf(object).map(({ path, risk, parts }) => ({
      group: appOf(object, names),
      risk,
      path,
      text: parts.length > 0 ? `with ${someOf(parts, 3)}` : undefined,
    })),
  );
  return { title: counted(title, findings), note, labels: LABELS, findings, weight: 'main' };
}

/** The run's own changes. The table has them as diffs instead. */
export function ownChangeTopics(report: Report, names: Names): Topic[] {
  const written = report.objects.filter(isWritten);
  return changeParts(report).map(({ title, changesIn }) => ({
    ...changeTopic(title, written, changesIn, names),
    weight: 'main',
  }));
}

export interface ChangePart {
  title: string;
  changesIn: (object: ObjectReport) => ChangeReport[];
}

export function changeParts(report: Report): ChangePart[] {
  if (report.command !== 'undo') {
    const now = report.preview ? 'Will be deleted now' : 'Deleted';
    return byTiming(report.objects.filter(isWritten)).map(([timing]) => ({
      title: timing === NOW ? now : `Will change ${timing}`,
      changesIn: (object) => (timingOf(object) === timing ? leftoversOf(object) : []),
    }));
  }
  const title = report.preview ? 'Values to put back' : 'Values put back';
  return [
    {
      title: `${title} that went without being forecast`,
      changesIn: (object) => changesOf(object).filter(({ unforecast }) => unforecast),
    },
    { title, changesIn: (object) => changesOf(object).filter(({ unforecast }) => !unforecast) },
    {
      title: `Bookkeeping ${report.preview ? 'to put back' : 'put back'}`,
      changesIn: ({ forecast }) => forecast?.changes.filter(({ bookkeeping }) => bookkeeping) ?? [],
    },
  ];
}

export function controllerTopic(objects: readonly ObjectReport[], names: Names): Topic {
  return {
    ...changeTopic('The deployer will also delete', objects.filter(isOpen), takeoversOf, names),
    note: 'It takes these over by itself, with or without this run.',
    weight: 'main',
  };
}

export function manifestTopic(objects: readonly ObjectReport[], names: Names): Topic {
  return {
    ...changeTopic('The deploy itself also changes', objects.filter(isWritten), manifestChangesOf, names),
    note: 'These changes come from the manifest.',
    weight: 'minor',
    isAside: true,
  };
}

function changeTopic(
  title: string,
  objects: readonly ObjectReport[],
  changesIn: ChangePart['changesIn'],
  names: Names,
): Topic {
  const findings = findingsOf(objects, (object) =>
    changesIn(object).map((change) => ({
      group: appOf(object, names),
      risk: change.risk,
      path: change.path,
      value: describeChange(change),
      text: change.keepWith && `save it with ${change.keepWith}`,
    })),
  );
  return { title: counted(title, findings), labels: LABELS, findings };
}

function describeChange({ from, to }: ChangeReport): string {
  if (to === undefined) return `${shortValue(from)} -> (deleted)`;
  return from === undefined ? `${shortValue(to)} (new)` : shortPair(from, to).join(' -> ');
}

export function counted(title: string, findings: Finding[]): string {
  return `${title} (${count(sizeOf(findings), 'field')})`;
}

/** A finding counts once for each of its objects. */
export const sizeOf = (findings: Finding[]): number =>
  findings.reduce((sum, { objects }) => sum + (objects?.length ?? 1), 0);
