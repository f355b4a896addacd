import { clip } from '../../../model/text/printable.js';
import { count, number } from '../../../model/text/words.js';
import type { ObjectReport, Report } from '../../model.js';
import { byRisk, countFields, driftOf, fieldDriftOf, forecastTotals, leftoversOf } from '../../totals.js';
import { noticeOf, summarySentence, totalLines } from '../answer.js';
import { breakdowns, type Subtotal } from '../breakdowns.js';
import { diffLines } from '../diff.js';
import { differenceText, LEGEND } from '../differences.js';
import { cellOf, overview, titleOf, type Cell, type Section, type Span } from '../overview.js';
import { describeHandover, namesIn, type Names } from '../words.js';
import { code, fenced, prose } from './text.js';

/** In bytes. GitHub refuses a comment of more than 65,536 characters; the rest is for headings and the closing note. */
const BUDGET = 58_000;
const LONGEST_TEXT = 400;
const LONGEST_DIFF = 60;

/** A part of the comment, whose items are shown as far as there is room. */
interface Part {
  title: string;
  opening: string;
  closing: string;
  items: (() => string)[];
}

/** A pull-request comment. */
export function* renderMarkdown(report: Report): Iterable<string> {
  const names = namesIn(report);
  const parts = [
    ...overview(report, names).map((section) => tablePart(section, section.isAside)),
    ...detailParts(report, names),
  ].filter(({ items }) => items.length > 0);

  yield headline(report, names);
  const omitted: string[] = [];
  for (const { part, items } of share(parts)) {
    const missing = part.items.length - items.length;
    if (missing > 0) omitted.push(`${number(missing)} of ${number(part.items.length)} under "${part.title}"`);
    yield `\n${part.opening}${items.join('')}${missing > 0 ? `\n_${number(missing)} more left out._\n` : ''}${part.closing}`;
  }
  if (omitted.length > 0) {
    yield `\n**Left out to fit a comment:** ${omitted.join('; ')}. \`-o html\` and \`-o json\` have everything.\n`;
  }
}

/** What follows the overview. For `check`, which takes no field, there is only the list of objects. */
function detailParts(report: Report, names: Names): Part[] {
  if (report.command === 'inventory') return [];
  if (report.command === 'diff') return differenceParts(report, names);
  if (report.command !== 'check') return ownershipParts(report, names);
  const rows = report.objects.map((object) =>
    [{ code: names.object(object) }, object.apply?.verdict ?? object.status].map(cellOf),
  );
  return [tablePart({ title: 'Objects', columns: ['Object', 'Verdict'], rows }, true)];
}

function differenceParts({ objects }: Report, names: Names): Part[] {
  const different = objects.filter((object) => fieldDriftOf(object).length > 0);
  const riskiestFirst = byRisk(different, (object) => driftOf(object)[0]?.risk);
  return [diffPart(`Diff of each object (${LEGEND})`, riskiestFirst, differenceText, names)];
}

function ownershipParts({ objects }: Report, names: Names): Part[] {
  const riskiestFirst = byRisk(forecastTotals(objects).changing, (object) => leftoversOf(object)[0]?.risk);
  return [
    diffPart(
      'Diff of each object',
      riskiestFirst,
      (object) => leftoversOf(object).flatMap((change) => diffLines(change)),
      names,
    ),
    ...breakdowns(objects, names).map(({ title, rows }) => tablePart(subtotalSection(title, rows), true)),
    tablePart(objectSection(objects, names), true),
  ];
}

function headline(report: Report, names: Names): string {
  const { contexts } = report;
  const noun = contexts.length === 1 ? 'context' : 'contexts';
  const where = contexts.length > 0 ? ` of ${noun} ${prose(clip(contexts.join(', '), 100))}` : '';
  const paragraphs = [
    `## fieldmend: ${titleOf(report)}${where}`,
    `**${summarySentence(report)}**`,
    totalLines(report, names)
      .map((line) => `- ${prose(clip(line, LONGEST_TEXT))}`)
      .join('\n'),
    noticeOf(report),
  ];
  return `${paragraphs.filter(Boolean).join('\n\n')}\n`;
}

/** The part that has had the least room goes next, so that a long one cannot crowd out the others. */
function share(parts: Part[]): { part: Part; items: string[] }[] {
  const shares = parts.map((part) => ({ part, items: [] as string[], bytes: 0 }));
  const open = new Set(shares);
  let room = BUDGET;
  while (open.size > 0) {
    const next = [...open].reduce((least, other) => (other.bytes < least.bytes ? other : least));
    const item = next.part.items[next.items.length]?.() ?? '';
    const bytes = Buffer.byteLength(item);
    const fits = bytes <= room;
    if (fits) {
      next.items.push(item);
      next.bytes += bytes;
      room -= bytes;
    }
    if (!fits || next.items.length === next.part.items.length) open.delete(next);
  }
  return shares;
}

function tablePart({ title, note, columns, rows }: Section, folded = false): Part {
  const row = (cells: string[]) => `| ${cells.join(' | ')} |\n`;
  const alignment = columns.map((_, index) => (typeof rows[0]?.[index] === 'number' ? '--:' : '---'));
  const heading = folded ? fold(title) : `### ${title}\n\n`;
  return {
    title,
    opening: `${heading}${note ? `${prose(note)}\n\n` : ''}${row(columns)}${row(alignment)}`,
    closing: folded ? UNFOLD : '',
    items: rows.map((cells) => () => row(cells.map(cellText))),
  };
}

const fold = (title: string) => `<details><summary>${title}</summary>\n\n`;
const UNFOLD = '\n</details>\n';

function cellText(cell: Cell): string {
  return typeof cell === 'number'
    ? number(cell)
    : cell.map((line) => line.map(spanText).join(' ')).join('<br>');
}

function spanText(span: Span): string {
  return typeof span === 'string' ? prose(clip(span, LONGEST_TEXT)) : code(span.code);
}

function diffPart(
  title: string,
  objects: ObjectReport[],
  linesOf: (object: ObjectReport) => { sign: string; text: string }[],
  names: Names,
): Part {
  const diff = (object: ObjectReport) => {
    const lines = linesOf(object);
    const shown = lines.slice(0, LONGEST_DIFF).map(({ sign, text }) => `${sign} ${clip(text, LONGEST_TEXT)}`);
    if (shown.length < lines.length)
      shown.push(`# ${count(lines.length - shown.length, 'more line')} left out`);
    const restart = object.forecast?.rollout ? ' (its pods restart)' : '';
    return `${spanText({ code: names.object(object) })}${restart}\n\n${fenced('diff', shown)}\n`;
  };
  return { title, opening: fold(title), closing: UNFOLD, items: objects.map((object) => () => diff(object)) };
}

function objectSection(objects: ObjectReport[], names: Names): Section {
  const rows = objects.map((object) => {
    const { take, keep } = countFields(object.fields);
    const status = object.deferred ? `${object.status}, left for later` : object.status;
    return [
      ...[{ code: names.object(object) }, status, { code: describeHandover(object) }].map(cellOf),
      take,
      keep,
    ];
  });
  return { title: 'Objects', columns: ['Object', 'Status', 'Managers', 'Fields taken', 'Fields kept'], rows };
}

function subtotalSection(title: string, subtotals: Subtotal[]): Section {
  const rows = subtotals.map(({ name, objects, take, keep }) => [
    cellOf({ code: name }),
    objects,
    take,
    keep,
  ]);
  return {
    title: `By ${title.toLowerCase()}`,
    columns: [title, 'Objects', 'Fields taken', 'Fields kept'],
    rows,
  };
}
