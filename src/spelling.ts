import { distance as editDistance } from 'fastest-levenshtein';

/** `Did you mean "x"? `, or nothing when no candidate is a few keystrokes from the word. */
export function didYouMean(word: string, candidates: Iterable<string>): string {
  let best: string | undefined;
  let bestDistance = Math.max(2, Math.floor(word.length / 4)) + 1;
  for (const candidate of candidates) {
    const distance = keystrokesBetween(word.toLowerCase(), candidate.toLowerCase());
    if (distance < bestDistance && distance < word.length) [best, bestDistance] = [candidate, distance];
  }
  return best === undefined ? '' : `Did you mean "${best}"? `;
}

/** How many characters are added, dropped or changed. Two that are swapped count as one. */
export function keystrokesBetween(a: string, b: string): number {
  const sorted = (text: string) => text.split('').sort().join('');
  const distance = editDistance(a, b);
  return distance === 2 && sorted(a) === sorted(b) ? 1 : distance;
}
