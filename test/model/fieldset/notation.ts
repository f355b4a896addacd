import fc from 'fast-check';
import { field, keyedItem, valueItem } from '../../../src/model/fieldset/path.js';
import { setOf } from '../../../src/model/fieldset/set.js';

/** `path('spec env', { name: 'A' }, 'value')`: words are fields, an object is an item's keys, `[x]` a set's item. */
export const path = (...steps) =>
  steps.flatMap((step) => {
    if (typeof step === 'string') return step.split(' ').map(field);
    return Array.isArray(step) ? valueItem(step[0]) : keyedItem(step);
  });

/** Each argument is a path, or the words of one. */
export const set = (...paths) => setOf(paths.map((each) => (typeof each === 'string' ? path(each) : each)));

export const SEEDED = { seed: 20_240_229, numRuns: 300 };

// Few elements, so that paths often meet.
const anyElement = fc.constantFrom(
  ...['a', 'b', '.', '', '__proto__'].map(field),
  keyedItem({ name: '<x>' }),
  keyedItem({ protocol: 'TCP', port: 53 }),
  valueItem(9007199254740993n),
  'i:0',
);
export const anyPath = fc.array(anyElement, { minLength: 1, maxLength: 3 });
export const anySet = fc.array(anyPath, { maxLength: 12 }).map(setOf);
