import { number } from '../../../model/text/words.js';
import type { Report } from '../../model.js';
import { byRisk } from '../../totals.js';
import { noticeOf, statusCounts, summarySentence, totalLines } from '../answer.js';
import { breakdowns, type Subtotal } from '../breakdowns.js';
import { overview, type Cell, type Section, type Span } from '../overview.js';
import { controllerTopic, ownChangeTopics, prunedTopic } from '../topics/changes.js';
import { differenceTopics } from '../topics/differences.js';
import { isCaution } from '../topics/topic.js';
import type { Names } from '../words.js';
import { markup, type Markup } from './markup.js';

const BARS_SHOWN = 6;
const ROWS_SHOWN = 12;

/** Everything above the objects. It reads the same with scripts turned off. */
export function summary(report: Report, names: Names): Markup {
  const notice = noticeOf(report);
  const totals = totalLines(report, names).map((line) => markup`<li>${line}</li>`);
  const charts = breakdowns(report.objects, names).filter(({ rows }) => rows.length > 0);
  const sections = overview(report, names);
  const folded = sections.filter(({ weight }) => weight === 'minor').map(foldedSection);
  return markup`
<section class="card"><h2>${summarySentence(report)}</h2><ul class="totals">${totals}${riskiest(report, names)}</ul>${!report.verdicts && !report.standings && statusChart(report)}</section>
${notice && markup`<p class="notice">${notice}</p>`}
${sections.filter(({ weight }) => weight !== 'minor').map(section)}
${folded.length > 0 && markup`<section class="card minor">${folded}</section>`}
<div class="cards charts">${charts.map(({ title, rows }) => barChart(title, rows))}</div>`;
}

/** Named beside the totals, since failures come before the deletions and can fill the first screen. */
function riskiest(report: Report, names: Names): Markup | undefined {
  const { command, objects } = report;
  const topics =
    command === 'scan'
      ? [prunedTopic(objects, names)]
      : command === 'migrate'
        ? [...ownChangeTopics(report, names), controllerTopic(objects, names)]
        : differenceTopics(objects, names).slice(0, 1);
  const [first] = byRisk(
    topics.flatMap(({ findings }) => findings.slice(0, 1)),
    ({ risk }) => risk,
  );
  return (
    first &&
    markup`<li class="riskiest">The riskiest: <span class="badge ${first.risk}">${first.risk}</span> <code>${first.path}</code> in ${names.some(first.objects ?? [], 1)}</li>`
  );
}

function statusChart(report: Report): Markup {
  const counts = statusCounts(report);
  let total = 0;
  const bars = counts.map(({ status, objects }) => {
    total += objects;
    return markup`<rect class="${status}" x="${total - objects}" width="${objects}" height="1"/>`;
  });
  const legend = counts.map(
    ({ status, objects }) => markup`<li class="${status}"><span>${number(objects)} ${status}</span></li>`,
  );
  return markup`<svg class="statuses" viewBox="0 0 ${total || 1} 1" preserveAspectRatio="none" role="img" aria-label="Objects by status">${bars}</svg>
<ul class="legend">${legend}</ul>`;
}

function barChart(title: string, rows: Subtotal[]): Markup {
  const most = rows[0]?.objects ?? 1;
  const bar = ({ name, objects, take, keep }: Subtotal) =>
    markup`<li title="${take + keep > 0 && `${number(take)} fields taken, ${number(keep)} kept`}"><span>${name}</span><b>${number(objects)}</b>
<svg viewBox="0 0 ${most} 1" preserveAspectRatio="none" aria-hidden="true"><rect width="${objects}" height="1"/></svg></li>`;
  const bars = firstAndRest(rows, BARS_SHOWN, (some) => markup`<ul class="bars">${some.map(bar)}</ul>`);
  return markup`<section class="card"><h2>Objects by ${title.toLowerCase()}</h2>${bars}</section>`;
}

function section(content: Section): Markup {
  const note = content.note && markup`<p class="note">${content.note}</p>`;
  const isAlert = content.weight === 'failure' && !isCaution(content);
  return markup`<section class="card${isAlert && ' alert'}"><h2>${content.title}</h2>${note}${table(content)}</section>\n`;
}

function foldedSection(content: Section): Markup {
  return markup`<details><summary><b>${content.title}</b></summary>${content.note && markup`<p class="note">${content.note}</p>`}${table(content)}</details>\n`;
}

function table({ columns, rows }: Section): Markup {
  const head = columns.length > 1 && markup`<tr>${columns.map((title) => markup`<th>${title}</th>`)}</tr>`;
  return firstAndRest(rows, ROWS_SHOWN, (some) => {
    const body = some.map(
      (row) => markup`<tr>${row.map((content, index) => cell(content, columns[index]))}</tr>`,
    );
    return markup`<div class="scroll"><table>${head}${body}</table></div>`;
  });
}

function cell(content: Cell, column?: string): Markup {
  if (typeof content === 'number') return markup`<td>${number(content)}</td>`;
  const [risk] = column === 'Risk' ? content.flat() : [];
  if (typeof risk === 'string')
    return markup`<td class="risk"><span class="badge ${risk}">${risk}</span></td>`;
  const span = (part: Span) =>
    typeof part === 'string' ? markup`${part} ` : markup`<code>${part.code}</code> `;
  return markup`<td>${content.map((line) => markup`<div>${line.map(span)}</div>`)}</td>`;
}

/** A browser does not lay out what is folded away, so a long tail costs little. */
function firstAndRest<Item>(items: Item[], shown: number, draw: (items: Item[]) => Markup): Markup {
  const rest = items.slice(shown);
  const more =
    rest.length > 0 && markup`<details><summary>${number(rest.length)} more</summary>${draw(rest)}</details>`;
  return markup`${draw(items.slice(0, shown))}${more}`;
}
