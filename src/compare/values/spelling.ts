import { fieldName, type Path } from '../../model/fieldset/path.js';
import { getField, isObject, type Json } from '../../model/json/value.js';

// What can be told without a server about how it stores a manifest.

/** What a built-in type mostly stores as no value at all. */
export function isZero(value: Json | undefined): boolean {
  return typeof value === 'object' && value !== null ? Object.values(value).every(isZero) : !value;
}

const HOLDS_QUANTITIES = /^(resources|limits|hard|overhead|capacity|sizeLimit|divisor|metrics)$/;

/**
 * Whether the live value could be the manifest's, as the server stores it: with zero values dropped or defaulted, and
 * quantities in their canonical form. With `mayHaveDefaults`, maps in the live value may also have more keys.
 */
export function isStoredFormOf(
  live: Json | undefined,
  declared: Json | undefined,
  path: Path,
  mayHaveDefaults: boolean,
): boolean {
  function matches(stored: Json | undefined, sent: Json | undefined, isQuantity: boolean): boolean {
    if (stored === sent || (isZero(stored) && isZero(sent))) return true;
    if (Array.isArray(stored) && Array.isArray(sent))
      return stored.length === sent.length && stored.every((item, at) => matches(item, sent[at], isQuantity));
    if (isObject(stored) && isObject(sent)) {
      const names = Object.keys({ ...stored, ...sent }).filter(
        (name) => !mayHaveDefaults || (getField(sent, name) ?? '') !== '',
      );
      return names.every((name) =>
        matches(getField(stored, name), getField(sent, name), isQuantity || HOLDS_QUANTITIES.test(name)),
      );
    }
    return isQuantity && Math.abs(amountOf(stored) / amountOf(sent) - 1) < 1e-12;
  }
  const isQuantity = path.slice(1).some((element) => HOLDS_QUANTITIES.test(fieldName(element) ?? ''));
  return matches(live, declared, isQuantity);
}

const QUANTITY = /^([+-]?[\d.]+(?:[eE][+-]?\d+)?)(?:([KMGTPE])i|([numkMGTPE]))?$/;

/** The amount of a quantity such as `500m` or `1Gi`. NaN for anything else. */
export function amountOf(value: Json | undefined): number {
  if (typeof value === 'number' || typeof value === 'bigint') return Number(value);
  const [, digits, binary, decimal = ' '] = (typeof value === 'string' && QUANTITY.exec(value)) || [];
  const scale = binary ? 1024 ** ' KMGTPE'.indexOf(binary) : 1000 ** ('num kMGTPE'.indexOf(decimal) - 3);
  return Number(digits) * scale;
}
