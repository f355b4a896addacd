import { countLineBreaks, type Piece } from './excerpt.js';
import { JsonSplitter } from './json-split.js';
import { YamlSplitter } from './yaml-split.js';

/** Flow-style YAML, such as kubectl's KYAML, also starts with a bracket, but does not quote its keys. */
const JSON_START = /^[[\s]*(?:\{\s*["}]|\])/;
const ONLY_BRACKETS = /^[[{\s]*$/;
const SNIFF_LENGTH = 4096;

/** Splits text by what it holds, whatever the file is called: JSON for as long as it lasts, then YAML. */
export async function* readPieces(chunks: AsyncIterable<string>): AsyncGenerator<Piece> {
  let json: JsonSplitter | undefined;
  let yaml: YamlSplitter | undefined;
  let head = '';
  let line = 1;

  for await (let text of chunks) {
    if (!json && !yaml) {
      head += text;
      const blankLines = head.lastIndexOf('\n', (head + '.').search(/\S/)) + 1;
      line += countLineBreaks(head, blankLines);
      text = head = head.slice(blankLines);
      if (head.length < SNIFF_LENGTH && ONLY_BRACKETS.test(head)) continue;
      if (JSON_START.test(head)) json = new JsonSplitter(line);
      head = '';
    }
    if (json) {
      yield* json.push(text);
      if (json.rest === undefined) continue;
      [text, line, json] = [json.rest, json.line, undefined];
    }
    yaml ??= new YamlSplitter(line);
    yield* yaml.push(text);
  }

  json?.end();
  if (head.trim() !== '') yield* (yaml = new YamlSplitter(line)).push(head);
  if (yaml) yield* yaml.end();
}
