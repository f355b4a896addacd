import { pipeline } from 'node:stream';
import { decodeBuffer, DecodeStream } from 'encoding-sniffer';

/** As kubectl reads a file: UTF-8, unless a byte order mark says UTF-16. */
const UTF_8 = { transportLayerEncodingLabel: 'utf-8' };

export const decodeText = (bytes: Buffer): string => decodeBuffer(bytes, UTF_8);

/** Text in which every line ends in `\n`. */
export async function* decodeStream(bytes: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  let afterReturn = false;
  // A failure reaches the reader through the decoder, so the callback has nothing to do.
  for await (const text of pipeline(
    bytes,
    new DecodeStream(UTF_8),
    () => undefined,
  ) as AsyncIterable<string>) {
    yield text.slice(afterReturn && text.startsWith('\n') ? 1 : 0).replace(/\r\n?/g, '\n');
    afterReturn = text.endsWith('\r');
  }
}
