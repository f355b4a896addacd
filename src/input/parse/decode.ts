import { countLineBreaks } from './excerpt.js';
import { inMebibytes, LIMITS } from './limits.js';
import { Malformed } from './malformed.js';

const SNIFF_BYTES = 4;
const SAVE_AS_TEXT = 'Give YAML or JSON saved as UTF-8 or UTF-16. Unpack an archive first.';

/** Bytes to text, with no byte order mark and every line ending in `\n`. */
export async function* decode(bytes: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let size = 0;
  let line = 1;
  let afterReturn = false;

  const decodeNext = (chunk?: Uint8Array): string => {
    decoder ??= new TextDecoder(encodingOf(chunk), { fatal: true });
    let text: string;
    try {
      text = decoder.decode(chunk, { stream: chunk !== undefined });
    } catch {
      // The chunk may begin with the end of a character, which is not the fault.
      const lossy = new TextDecoder(decoder.encoding).decode(chunk).replace(/^\uFFFD{1,3}/, '');
      const faultLine = line + countLineBreaks(lossy, lossy.indexOf('\uFFFD'));
      throw new Malformed(faultLine, `not valid ${decoder.encoding.toUpperCase()} text`, SAVE_AS_TEXT);
    }
    if (text === '') return text;
    if (afterReturn && text.startsWith('\n')) text = text.slice(1);
    afterReturn = text.endsWith('\r');
    if (text.includes('\r')) text = text.replace(/\r\n?/g, '\n');
    const nul = text.indexOf('\0');
    if (nul >= 0) throw new Malformed(line + countLineBreaks(text, nul), 'not text', SAVE_AS_TEXT);
    line += countLineBreaks(text);
    return text;
  };

  let head = Buffer.alloc(0);
  for await (const chunk of bytes) {
    size += chunk.length;
    if (size > LIMITS.inputBytes) throw tooLarge();
    if (decoder) {
      yield decodeNext(chunk);
    } else {
      head = Buffer.concat([head, chunk]);
      if (head.length >= SNIFF_BYTES) yield decodeNext(head);
    }
  }
  if (!decoder) yield decodeNext(head);
  yield decodeNext();
}

export function tooLarge(): Malformed {
  const problem = `the input is over ${inMebibytes(LIMITS.inputBytes)}`;
  return new Malformed(1, problem, 'Save the dump in several files, such as one for each namespace.');
}

/** Without a byte order mark, UTF-16 shows in the zero byte of its first character. */
export function encodingOf([first, second]: Uint8Array = new Uint8Array()): string {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return 'utf-16be';
  return 'utf-8';
}
