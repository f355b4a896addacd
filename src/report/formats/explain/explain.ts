import { isScaleByHand } from '../../../compare/index.js';
import { isStale } from '../../../decide/index.js';
import { nextApplyBy } from '../../../deployers/index.js';
import { formatPath } from '../../../model/fieldset/path.js';
import { stringifyJson } from '../../../model/json/text.js';
import { printableLines, type Terminal } from '../../../model/text/printable.js';
import type { Policy } from '../../../policy/index.js';
import { isFailing } from '../../../repair/index.js';
import type { Answer } from '../../../run/explain/explanation.js';
import { nodesIn, type Party } from '../../../run/explain/outline.js';
import type { Explanation, ObjectReport } from '../../model.js';
import { isPruned } from '../../totals.js';
import { Page, paragraphs } from '../table/page.js';
import { consequencesOf, isRemovedByGit, leadIn, ROLES, verdictOf } from './words.js';
import { annotatedYaml } from './yaml.js';

/** The `migrate` command for this object under a policy. */
export type CommandFor = (policy: Policy) => string;

export function renderExplanation(
  explanation: Explanation,
  commandFor: CommandFor,
  terminal: Terminal,
): Iterable<string> {
  const page = new Page({ objects: [explanation.report], contexts: [] }, terminal);
  const { answer } = explanation;
  return answer
    ? paragraphs(answerBlocks(page, explanation, answer, commandFor))
    : wholeObject(page, explanation);
}

function* wholeObject(page: Page, { report, owners, outline }: Explanation): Iterable<string> {
  const status = report.reason ? `${report.status} (${report.reason})` : report.status;
  yield page.line(`# ${page.names.object(report)}: ${status}`, { style: 'bold' });
  if (report.hint) yield page.line(`# ${report.hint}`);
  for (const line of applyLines(report)) yield page.line(`# ${line}`);
  if (report.reason === 'client-side')
    for (const { path } of report.fields.filter(isPruned)) yield page.line(`# Left over: ${path}`);
  for (const owner of owners) yield page.line(`#   ${describeOwner(owner)}`);
  yield annotatedYaml(page, outline);
}

function applyLines({ apply, remedy }: ObjectReport): string[] {
  if (!apply || !isFailing(apply)) return [];
  const what =
    { conflict: 'conflict', refused: 'be refused' }[apply.verdict as string] ?? 'leave a deletion behind';
  const where = [...new Set(apply.blockers.map(({ path }) => path))].join(', ');
  return [
    `Its next apply would ${what}${where && `, at ${where}`}.`,
    ...(remedy ? [`To unblock it: ${remedy.command}`, ...(remedy.notes ?? [])] : []),
  ];
}

function* answerBlocks(
  page: Page,
  { report, outline }: Explanation,
  answer: Answer,
  commandFor: CommandFor,
): Iterable<string[]> {
  yield [page.line(`${page.names.object(report)} ${formatPath(outline.path)}`, { style: 'bold' })];
  yield [annotatedYaml(page, { ...outline, within: undefined }, 2)];
  if (outline.within) {
    yield [
      page.prose(
        `It is part of ${formatPath(outline.within)}, which is owned and replaced as one value. A deployer that applies that value can change any part of it. What follows is about deleting all of it.`,
      ),
    ];
  }
  yield [page.prose(verdictOf(answer, report))];
  const blockers = answer.blockers.map((owner) => page.line(describeOwner(owner), { indent: 2 }));
  yield [...page.section(answer.class === 'skipped' ? 'Owners' : 'In the way', blockers)];
  yield applyLines(report).map((line) => page.line(line));
  const { fix } = answer;
  if (!fix) return;
  const takenFrom = answer.blockers.filter(
    ({ role, manager }) => role === 'active' && fix.policy.from.includes(manager),
  );
  const nextApply = nextApplyBy(report.target);
  yield [
    page.prose(leadIn(answer, fix, [...new Set(takenFrom.map(({ manager }) => manager))], nextApply)),
    page.line(commandFor(fix.policy), { indent: 2, style: 'cyan' }),
  ];
  yield [page.prose(consequencesOf(answer, fix, nextApply).join(' '))];
}

function describeOwner(owner: Party): string {
  const { manager, operation, subresource, role, by, evidence } = owner;
  if (isScaleByHand(owner)) return 'kubectl scale: someone set the replicas by hand';
  if (subresource)
    return `${manager}: writes through the ${subresource} subresource, which a migration leaves alone`;
  return `${manager} (${operation}), ${by === 'controller' && evidence === 'config' ? 'live, says the config file' : ROLES[role].words}`;
}

export function renderExplanationJson(
  { report, owners, outline, answer, warnings }: Explanation,
  commandFor: CommandFor,
): string[] {
  const { context, apiVersion, kind, namespace, name, target, status, reason, hint, staleManagers } = report;
  const fields = nodesIn(outline)
    .filter(
      (node) => node.children.length === 0 || (node.owners.length > 0 && (!node.within || node === outline)),
    )
    .map((node) => ({ path: formatPath(node.path), value: node.value, owners: node.owners.map(ownerJson) }));
  const document = {
    schemaVersion: 1,
    ...{ context, apiVersion, kind, namespace, name, target, status, reason, hint, staleManagers },
    ...{ basis: report.basis, apply: report.apply, remedy: report.remedy },
    leftovers: reason === 'client-side' ? report.fields : undefined,
    answer: answer && {
      path: formatPath(answer.path),
      class: answer.class,
      declared: answer.declared,
      removedByGit: isRemovedByGit(answer),
      blockers: answer.blockers.map(ownerJson),
      deletion: answer.deletion?.outcome,
      rule: answer.rule,
      verdict: verdictOf(answer, report),
      fix: answer.fix && {
        command: commandFor(answer.fix.policy),
        checked: answer.fix.checked,
        rollout: answer.fix.rollout,
        changes: answer.fix.changes.map(formatPath),
      },
    },
    managers: owners.map(ownerJson),
    fields,
    warnings,
  };
  return [`${printableLines(stringifyJson(document, 2))}\n`];
}

function ownerJson({ manager, operation, subresource, role, by }: Party) {
  return { manager, operation, subresource, role: ROLES[role].key, by, stale: isStale(role) };
}
