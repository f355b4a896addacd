import { createHash } from 'node:crypto';

/** Deterministic choices: the nth is read from a hash of the seed and n. */
export function randomSource(seed) {
  let drawn = 0;
  const next = () => createHash('sha256').update(`${seed}/${drawn++}`).digest().readUInt32BE() / 2 ** 32;
  return {
    chance: (share) => next() < share,
    pick: (items) => items[Math.floor(next() * items.length)],
    shuffle: (items) =>
      items
        .map((item) => [next(), item])
        .sort(([a], [b]) => a - b)
        .map(([, item]) => item),
  };
}

export const range = (first, last = first) =>
  Array.from({ length: last - first + 1 }, (_, index) => first + index);

/** `spans` are such as `1-1000` or `17,42`. */
export const seedsIn = (spans) => spans.split(',').flatMap((span) => range(...span.split('-').map(Number)));
