import { appTitle } from '../../../deployers/index.js';
import type { Rule } from '../../../guards/index.js';
import { count, number } from '../../../model/text/words.js';
import type { Status } from '../../../run/result.js';
import type { ApplyReport, BlockerReport, ObjectReport, Report } from '../../model.js';
import { isBlocked, staysBlocked } from '../../totals.js';
import { shortPair } from '../long-values.js';
import {
  dayOf,
  describeError,
  incompleteSentence,
  managerName,
  PIPE_AGAIN,
  shortValue,
  whyKept,
  type Names,
} from '../words.js';
import { appOf, findingsOf, type Finding, type Topic } from './topic.js';

const VERDICT_WORDS: Partial<Record<ApplyReport['verdict'], string>> = {
  conflict: 'the apply meets a different value that someone else owns',
  refused: 'the deploy fails on it',
  stuck: 'the apply succeeds, but the object does not end up as its manifest says',
};

/** What is wrong already, whatever this run would change. */
export function failureTopics(report: Report, names: Names): Topic[] {
  const { objects, failing, expired } = report;
  const blocked = objects.filter(isBlocked);
  const putBack = objects.filter((object) => object.putBack);
  const verified = objects.filter((object) => !object.putBack && !object.differences);
  const where = (context?: string) => (names.severalContexts && context ? ` in ${context}` : '');
  const topics: Topic[] = [
    stopped('Failed', objects, 'failed'),
    stopped('Put back by the run', putBack, 'different'),
    stopped('Not as forecast', verified, 'different'),
    {
      title: `Apps whose last apply failed (${number(failing.length)})`,
      labels: { text: 'App and error' },
      findings: failing.map((app) => ({
        text: `${appTitle(app)}${where(app.context)}: ${app.message}`,
        command: app.check,
      })),
    },
    {
      title: `In the way of the next deploy (${count(blocked.length, 'object')})`,
      note:
        report.invokedAs && blocked.some((object) => !staysBlocked(object))
          ? clearedNote(blocked)
          : undefined,
      labels: { group: 'App', text: 'Verdict' },
      findings: blocked.map((object) => ({
        ...blockage(object, report.command !== 'check'),
        group: appOf(object, names),
      })),
    },
    {
      title: `Expired rules (${number(expired.length)})`,
      note: 'They stay in force. Renew each in the config file, or remove it.',
      labels: { text: 'Rule' },
      findings: expired.map(({ rule, until, reason }) => ({
        text: `${rule}: expired after ${until}${reason === undefined ? '' : ` (${reason})`}`,
      })),
    },
  ];
  return topics.map((topic) => ({ ...topic, weight: 'failure' }));
}

function clearedNote(blocked: ObjectReport[]): string {
  const cleared = blocked.filter((object) => !staysBlocked(object)).length;
  const hasConflict = blocked.some((object) => !staysBlocked(object) && object.apply?.verdict === 'conflict');
  const loss = hasConflict ? ' The deploy then overwrites the values in conflict.' : '';
  return `This run clears the way for ${cleared === blocked.length ? 'each' : `${number(cleared)} of them`}.${loss}`;
}

export function errorTopic(report: Report, names: Names): Topic {
  const findings = report.errors.map((error) => ({ text: describeError(error, names) }));
  return { title: incompleteSentence(report), labels: { text: 'Error' }, findings, weight: 'failure' };
}

function stopped(title: string, objects: readonly ObjectReport[], status: Status): Topic {
  const matching = objects.filter((object) => object.status === status);
  return {
    title: `${title} (${number(matching.length)})`,
    labels: { text: 'Reason' },
    findings: findingsOf(matching, ({ reason, hint }) => [
      { text: reason ?? status, details: hint === undefined ? [] : [{ text: hint }] },
    ]),
  };
}

/**
 * The verdict, what is in the way, and the remedy or else what to do instead.
 * The remedy's command is left out where the report ends with one `fix` command for all objects.
 */
export function blockage(object: ObjectReport, withCommand = true): Finding {
  const { apply: { verdict = 'passes', blockers = [], held = [], message } = {}, remedy, hint } = object;
  const sentences = [
    message !== undefined && !hint?.includes(message) && `The server says: ${message}`,
    hint,
    ...(remedy?.notes ?? []).filter((note) => withCommand || note !== PIPE_AGAIN),
    withCommand && remedy && 'To clear the way:',
  ];
  return {
    objects: [object],
    text: [verdict, VERDICT_WORDS[verdict]].filter(Boolean).join(': '),
    details: [
      ...blockers.map((blocker) => ({ path: blocker.path, text: describeBlocker(blocker) })),
      ...held.map((field) => ({ path: field.path, text: describeHeld(field) })),
      ...sentences.flatMap((text) => (text ? [{ text }] : [])),
    ],
    command: withCommand ? remedy?.command : undefined,
  };
}

/** `is 5, set by kubectl scale on 2026-03-02; the manifest wants 2` */
export function describeBlocker({
  manager,
  subresource,
  apiVersion,
  since,
  live,
  wanted,
}: BlockerReport): string {
  if (apiVersion !== undefined)
    return `has the entry of ${managerName(manager ?? '', subresource)} at ${apiVersion}, which the server cannot convert the object to`;
  if (live === undefined && wanted !== undefined && manager === undefined)
    return `would be missing; the manifest wants ${shortValue(wanted)}`;
  const owner = `owned by ${manager === undefined ? 'nobody' : managerName(manager, subresource)}`;
  const [liveText, wantedText] = shortPair(live, wanted);
  const now = live === undefined ? `is ${owner}` : `is ${liveText}, ${owner}`;
  const wish = wanted === undefined ? 'does not have it' : `wants ${wantedText}`;
  return `${now}${since ? ` (last write ${dayOf(since)})` : ''}; the manifest ${wish}`;
}

export function describeHeld({ manager, subresource, rule }: BlockerReport & { rule?: Rule }): string {
  const holder =
    manager === undefined
      ? 'the server has it under a second name. After the deploy, `fieldmend fix` removes it'
      : `${managerName(manager, subresource)} still owns it`;
  const why = rule ? whyKept({ rule }) : holder;
  return `stays although the manifest drops it; ${why}`;
}

/** For the formats that have only a line or a cell for it. */
export function blockageLines(object: ObjectReport): string[] {
  const { text, details = [], command } = blockage(object);
  const lines = details.map((detail) => [detail.path, detail.text].filter(Boolean).join(' '));
  return [text, ...lines, command].filter((line) => line !== undefined);
}
