import { memoized } from '../../../model/memo.js';
import { stringifyJson } from '../../../model/json/text.js';
import { printable, printableLines } from '../../../model/text/printable.js';
import type { FieldReport, Report } from '../../model.js';
import { documentHead, documentTail, objectParts } from './document.js';

/** Indented, except that a field takes one line. */
export function* renderJson(report: Report): Iterable<string> {
  const fieldLine = memoized((field: FieldReport) => `\n        ${printable(stringifyJson(field))}`);
  yield `{${members(documentHead(report), 0)},\n  "objects": [`;
  let separator = '';
  for (const object of report.objects) {
    const { head, fields, forecast } = objectParts(object);
    const list = fields.length > 0 ? `[${fields.map(fieldLine).join(',')}\n      ]` : '[]';
    const tail = forecast ? `,${members({ forecast }, 2)}` : '';
    yield `${separator}\n    {${members(head, 2)},\n      "fields": ${list}${tail}\n    }`;
    separator = ',';
  }
  yield `${separator && '\n  '}],${members(documentTail(report), 0)}\n}\n`;
}

/** What stands between the braces of an object that is nested `depth` deep. */
function members(value: object, depth: number): string {
  const text = printableLines(stringifyJson(value, 2)).slice(1, -2);
  return text.replaceAll('\n', `\n${'  '.repeat(depth)}`);
}
