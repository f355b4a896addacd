// A chart may draw a value anew on each render: a password, a certificate, the time, or a checksum of those.
import { resolve } from '../../model/fieldset/resolve.js';
import { isObject, jsonEqual, type Json } from '../../model/json/value.js';
import { withStoredData } from '../../model/ownership/aliases.js';
import type { Subject } from '../subject.js';
import type { ValueDifference } from './values.js';

/** A live value that the deployer did not send is someone's edit, whatever would take its place. */
const mayBe = ({ by, kind }: ValueDifference) => by === 'deployer' && kind === 'changed';

/** Marks the differences that are only the luck of the draw. The manifest is rendered again if any could be one. */
export async function withVolatile(
  differences: ValueDifference[],
  subject: Subject,
): Promise<ValueDifference[]> {
  const { next, renderAgain } = subject;
  const again = next && differences.some(mayBe) ? await renderAgain?.() : undefined;
  if (!next || !again) return differences;
  const [first, second] = [withStoredData(next), withStoredData(again)];
  return differences.map((each) => {
    const [one, other] = [resolve(first, each.path), resolve(second, each.path)];
    const isVolatile = mayBe(each) && !jsonEqual(one, other) && differsOnlyByDraw(each.live, one, other);
    return isVolatile ? { ...each, volatile: true } : each;
  });
}

/**
 * Marks the checksums that an install draws at random. A chart draws a password, and later looks it up. At the install,
 * a checksum of that template gets a draw of its own, so it differs until the first upgrade with nothing changed.
 */
export async function withDrawnChecksums(
  differences: ValueDifference[],
  { renderTwiceAsNew }: Subject,
): Promise<ValueDifference[]> {
  const isOpen = (each: ValueDifference) =>
    mayBe(each) && !each.volatile && [each.live, each.wanted].every(isChecksum);
  const [first, second] = (differences.some(isOpen) && (await renderTwiceAsNew?.())) || [];
  if (!first || !second) return differences;
  return differences.map((each) =>
    isOpen(each) && resolve(first, each.path) !== resolve(second, each.path)
      ? { ...each, volatile: true }
      : each,
  );
}

const isChecksum = (value: Json | undefined) => typeof value === 'string' && /^[\da-f]{32,64}$/.test(value);

/** Whether the live value has all that two renders agree on. A file with one random line can have a real change too. */
function differsOnlyByDraw(live: Json | undefined, one: Json | undefined, other: Json | undefined): boolean {
  if (jsonEqual(one, other)) return jsonEqual(live, one);
  if (live === undefined || one === undefined || other === undefined) return false;
  const [own, first, second] = [partsOf(live), partsOf(one), partsOf(other)];
  if (!own || !first || !second) return true;
  return [...own.keys(), ...first.keys()].every((key) =>
    differsOnlyByDraw(own.get(key), first.get(key), second.get(key)),
  );
}

/** A map's values, a list's items, or a file's lines. Undefined for a value that has no parts, such as a PEM block. */
function partsOf(value: Json): Map<string, Json> | undefined {
  if (isObject(value) || Array.isArray(value)) return new Map(Object.entries(value));
  const lines =
    typeof value === 'string'
      ? value.replace(/-----BEGIN .*?-----END /gs, (block) => block.replaceAll('\n', '')).split('\n')
      : [];
  return lines.length > 1 ? new Map(Object.entries(lines)) : undefined;
}
