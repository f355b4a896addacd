// Writes a manifest as YAML in the ways that people do: anchors, merges, repeated keys, and unquoted scalars.
import { isMap } from '../../overlay.js';

const BARE_KEY = /^[\w][\w./-]*$/;

export function oddYaml(manifest, { pick, chance }) {
  const anchors = new Map();

  function scalar(value) {
    if (value === null) return pick(['null', '~', '']);
    if (typeof value === 'boolean') return pick(value ? ['true', 'yes', 'On'] : ['false', 'no', 'OFF']);
    if (Number.isInteger(value) && value > 0)
      return pick([`${value}`, `${value}`, `0${value.toString(8)}`, `0x${value.toString(16)}`]);
    return JSON.stringify(value).replace(/^"integer:(\d+)"$/, '$1');
  }

  /** What follows a key's colon or an item's dash. */
  function node(value, indent) {
    const text = JSON.stringify(value);
    if (typeof value !== 'object' || value === null) return ` ${scalar(value)}\n`;
    if (text.length === 2) return ` ${text}\n`;
    if (anchors.has(text)) return ` *${anchors.get(text)}\n`;
    const body = isMap(value)
      ? map(value, indent)
      : value.map((item) => `${indent}-${node(item, `${indent}  `)}`).join('');
    anchors.set(text, `a${anchors.size}`);
    return ` &${anchors.get(text)}\n${body}`;
  }

  function pair([name, value], indent) {
    return `${indent}${BARE_KEY.test(name) ? name : JSON.stringify(name)}:${node(value, `${indent}  `)}`;
  }

  /** A key that is there twice, or is merged in after it was given, takes the later value. */
  function map(value, indent) {
    const entries = Object.entries(value).map((entry) => {
      if (indent === '' || chance(0.85)) return pair(entry, indent);
      const decoy = [entry[0], Array.isArray(entry[1]) ? [] : null];
      const merged = (each) => `${indent}<<:\n${pair(each, `${indent}  `)}`;
      return pick([
        () => pair(decoy, indent) + merged(entry),
        () => merged(decoy) + pair(entry, indent),
        () => pair(decoy, indent) + pair(entry, indent),
      ])();
    });
    return entries.join('');
  }

  return `---\n${map(manifest, '')}`;
}
