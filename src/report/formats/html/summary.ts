import { clip } from '../../../model/text/printable.js';
import type { Report } from '../../model.js';
import { breakdowns, type Subtotal } from '../findings.js';
import { errorSection, figures, noticeOf, overview, type Cell, type Section } from '../overview.js';
import { incompleteSentence, number, statusCounts, summarySentence, type Names } from '../words.js';
import { markup, type Markup } from './markup.js';

const BARS_SHOWN = 6;
const ROWS_SHOWN = 8;
/** An object's own diff has the whole of a longer value. */
const LONGEST_CELL = 400;

/** Everything above the objects. It reads the same with scripts turned off. */
export function summary(report: Report, names: Names): Markup {
  const notice = noticeOf(report);
  const tiles = figures(report).map(
    ({ value, label }) => markup`<div class="card figure"><b>${number(value)}</b> ${label}</div>`,
  );
  const charts = breakdowns(report.objects, names).filter(({ rows }) => rows.length > 0);
  const sections = overview(report, names);
  const folded = sections.filter(({ minor }) => minor).map(foldedSection);
  return markup`
${report.errors.length > 0 && alert(report, names)}
<div class="cards">${tiles}</div>
${notice && markup`<p class="notice">${notice}</p>`}
<section class="card">${statusChart(report)}</section>
<div class="cards charts">${charts.map(({ title, rows }) => barChart(title, rows))}</div>
${sections.filter(({ minor }) => !minor).map(section)}
${folded.length > 0 && markup`<section class="card minor">${folded}</section>`}`;
}

function alert(report: Report, names: Names): Markup {
  return markup`<section class="card alert" role="alert">
<h2>${incompleteSentence(report)}</h2>${table(errorSection(report, names))}</section>`;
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
  return markup`<h2>${summarySentence(report)}</h2>
<svg class="statuses" viewBox="0 0 ${total || 1} 1" preserveAspectRatio="none" role="img" aria-label="Objects by status">${bars}</svg>
<ul class="legend">${legend}</ul>`;
}

function barChart(title: string, rows: Subtotal[]): Markup {
  const most = rows[0]?.objects ?? 1;
  const bar = ({ name, objects, take, keep }: Subtotal) =>
    markup`<li title="${number(take)} fields taken, ${number(keep)} kept"><span>${name}</span><b>${number(objects)}</b>
<svg viewBox="0 0 ${most} 1" preserveAspectRatio="none" aria-hidden="true"><rect width="${objects}" height="1"/></svg></li>`;
  const bars = firstAndRest(rows, BARS_SHOWN, (some) => markup`<ul class="bars">${some.map(bar)}</ul>`);
  return markup`<section class="card"><h2>Objects by ${title.toLowerCase()}</h2>${bars}</section>`;
}

function section(content: Section): Markup {
  const note = content.note && markup`<p class="note">${content.note}</p>`;
  return markup`<section class="card"><h2>${content.title}</h2>${note}${table(content)}</section>\n`;
}

function foldedSection(content: Section): Markup {
  return markup`<details><summary><b>${content.title}</b></summary>${table(content)}</details>\n`;
}

function table({ columns, rows }: Section): Markup {
  const isNumeric = (index: number) => typeof rows[0]?.[index] === 'number';
  const titles = columns.map(
    (title, index) => markup`<th class="${isNumeric(index) && 'number'}">${title}</th>`,
  );
  const head = columns.length > 1 && markup`<tr>${titles}</tr>`;
  return firstAndRest(rows, ROWS_SHOWN, (some) => {
    const body = some.map((row) => markup`<tr>${row.map(cell)}</tr>`);
    return markup`<div class="scroll"><table>${head}${body}</table></div>`;
  });
}

function cell(content: Cell): Markup {
  if (typeof content === 'number') return markup`<td class="number">${number(content)}</td>`;
  if (typeof content === 'string') return markup`<td>${content}</td>`;
  return markup`<td><code>${clip(content.code, LONGEST_CELL)}</code></td>`;
}

/** A browser does not lay out what is folded away, so a long tail costs little. */
function firstAndRest<Item>(items: Item[], shown: number, draw: (items: Item[]) => Markup): Markup {
  const rest = items.slice(shown);
  const more =
    rest.length > 0 && markup`<details><summary>${number(rest.length)} more</summary>${draw(rest)}</details>`;
  return markup`${draw(items.slice(0, shown))}${more}`;
}
