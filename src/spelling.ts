import { distance as editDistance } from 'fastest-levenshtein';

/** `Did you mean "x"? `, or nothing when no candidate is a few keystrokes from the word. */
export function didYouMean(word: string, candidates: Iterable<string>): string {
  let best: string | undefined;
  let bestDistance = Math.max(2, Math.floor(word.length / 4)) + 1;
  for (const candidate of candidates) {
    const distance = editDistance(word.toLowerCase(), candidate.toLowerCase());
    if (distance < bestDistance && distance < word.length) [best, bestDistance] = [candidate, distance];
  }
  return best === undefined ? '' : `Did you mean "${best}"? `;
}
