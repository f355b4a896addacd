import { yamlText } from '../../../input/index.js';
import { memoized } from '../../../model/memo.js';
import type { FieldReport, Report } from '../../model.js';
import { documentHead, documentTail, objectParts } from './document.js';

export function* renderYaml(report: Report): Iterable<string> {
  const fieldItem = memoized((field: FieldReport) => indented(yamlText([field]), 6));
  yield `${yamlText(documentHead(report))}objects:${report.objects.length > 0 ? '' : ' []'}\n`;
  for (const object of report.objects) {
    const { head, fields, forecast } = objectParts(object);
    yield indented(yamlText([head]), 2);
    yield `    fields:${fields.length > 0 ? '' : ' []'}\n${fields.map(fieldItem).join('')}`;
    if (forecast) yield indented(yamlText({ forecast }), 4);
  }
  yield yamlText(documentTail(report));
}

/** Every line that is not empty, moved right. */
const indented = (text: string, spaces: number) => text.replace(/^(?=.)/gm, ' '.repeat(spaces));
