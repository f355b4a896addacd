import { messageOf } from '../../errors.js';
import { parseJson } from '../../model/json/text.js';
import type { Json } from '../../model/json/value.js';
import { countLineBreaks, Excerpt, type Piece } from './excerpt.js';
import { DUMP_AGAIN, LIMITS, Malformed, tooDeep } from './malformed.js';

const [TAB, NEWLINE, SPACE, QUOTE, COMMA, BACKSLASH] = [9, 10, 32, 34, 44, 92];
const [OPEN_LIST, CLOSE_LIST, OPEN_MAP, CLOSE_MAP] = [91, 93, 123, 125];
const BYTE_ORDER_MARK = 0xfeff;

/** Cuts a run of JSON values into pieces. It only counts brackets; JSON.parse judges each piece. */
export class JsonSplitter {
  /** Set once something other than JSON follows a value, such as `---`: the text from there on. */
  rest: string | undefined;

  private document = new Excerpt(1);
  private list: { depth: number; line: number; item: Excerpt; count: number } | undefined;
  private depth = 0;
  private inString = false;
  private escaped = false;
  /** The latest string directly inside the document, as far as is needed to recognise `items`. */
  private key = '';

  constructor(public line: number) {}

  push(text: string): Piece[] {
    const pieces: Piece[] = [];
    let start = 0;
    const flush = (end: number) => {
      (this.list?.item ?? this.document).add(text.slice(start, end));
      start = end;
    };

    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (this.inString) {
        if (code === NEWLINE) throw notJson(this.line, 'a string has no closing quote');
        if (this.escaped) this.escaped = false;
        else if (code === BACKSLASH) this.escaped = true;
        else if (code === QUOTE) this.inString = false;
        if (this.depth === 1 && this.key.length < 8) this.key += text.charAt(at);
      } else if (code === SPACE || code === TAB) {
        continue;
      } else if (code === NEWLINE) {
        this.line++;
      } else if (code === OPEN_MAP || code === OPEN_LIST) {
        if (this.depth === 0) [this.document, start] = [new Excerpt(this.line), at];
        if (++this.depth > LIMITS.depth) throw tooDeep(this.line);
        const holdsItems = this.depth === 1 || (this.depth === 2 && this.key === 'items"');
        if (code === OPEN_LIST && holdsItems && !this.list) {
          flush(at + 1);
          this.list = { depth: this.depth, line: this.line, item: new Excerpt(this.line), count: 0 };
        }
      } else if (this.depth === 0) {
        if (code === BYTE_ORDER_MARK) continue;
        this.rest = text.slice(at);
        return pieces;
      } else if (code === QUOTE) {
        [this.inString, this.key] = [true, ''];
      } else if (code === COMMA || code === CLOSE_MAP || code === CLOSE_LIST) {
        if (this.depth === this.list?.depth) {
          flush(at);
          pieces.push(...this.endItem(code === COMMA));
          if (code === COMMA) start++;
        }
        if (code !== COMMA && --this.depth === 0) {
          flush(at + 1);
          pieces.push({ role: 'document', value: parseJsonExcerpt(this.document), line: this.document.line });
        }
      }
    }
    if (this.depth > 0) flush(text.length);
    return pieces;
  }

  end(): void {
    if (this.depth > 0) throw notJson(this.line, 'it is cut short');
  }

  private endItem(more: boolean): Piece[] {
    const { list } = this;
    if (!list) return [];
    const { item } = list;
    const text = item.text;
    const first = text.search(/\S/);
    if (more) {
      list.item = new Excerpt(this.line);
    } else {
      if (this.line > list.line) {
        this.document.add('\n');
        this.document.skip(list.line + 1, this.line);
      }
      this.list = undefined;
    }
    if (first < 0) {
      if (!more && list.count === 0) return [];
      throw notJson(item.line, 'a comma too many');
    }
    list.count++;
    return [{ role: 'item', value: parseJsonExcerpt(item), line: item.line + countLineBreaks(text, first) }];
  }
}

function parseJsonExcerpt(excerpt: Excerpt): Json {
  const text = excerpt.text;
  try {
    return parseJson(text);
  } catch (error) {
    // Where the parser gives no position it quotes the text instead, which may be a Secret.
    const [, reason = 'unexpected text in the value that starts here', at = text.search(/\S/)] =
      /^([^"]*?)(?: in JSON)? at position (\d+)/.exec(messageOf(error)) ?? [];
    throw notJson(excerpt.lineInFile(countLineBreaks(text, Number(at))), reason);
  }
}

const notJson = (line: number, reason: string) =>
  new Malformed(line, `not valid JSON: ${reason}`, DUMP_AGAIN);
