import { memoized } from '../memo.js';

const patternOf = memoized((glob: string) => {
  const source = glob
    .replace(/[.+^${}()|[\]\\]/g, '\\$&')
    .replaceAll('?', '.')
    .replace(/\*+/g, '.*');
  return new RegExp(`^${source}$`, 's');
});

/** `*` stands for any text, and `?` for one character. */
export const matchesGlob = (glob: string, text: string): boolean => patternOf(glob).test(text);
