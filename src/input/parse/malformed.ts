/** Each is far above what a cluster can hold. */
export const LIMITS = {
  inputBytes: 8 * 2 ** 30,
  /** What is parsed in one go: an item of a list, or a document that cannot be split into items. */
  excerptLength: 128 * 2 ** 20,
  depth: 200,
  /** In one list or map, apart from a list of objects that is read item by item. */
  items: 1_000_000,
  /** What aliases may add to an excerpt: this many characters, plus `aliasFactor` times its length. */
  aliasAllowance: 100_000,
  aliasFactor: 20,
} as const;

/** A fault at a line of the input. Its message never quotes the input, which may be a Secret. */
export class Malformed extends Error {
  override readonly name = 'Malformed';

  constructor(
    readonly line: number,
    problem: string,
    readonly suggestion: string,
  ) {
    super(problem);
  }
}

export const DUMP_AGAIN =
  'Correct the file, or save it again with: kubectl get TYPE -o json --show-managed-fields';

export function tooDeep(line: number): Malformed {
  return new Malformed(line, `values are nested more than ${LIMITS.depth} deep`, DUMP_AGAIN);
}

export function tooManyItems(line: number): Malformed {
  const problem = `a list or map has over ${LIMITS.items.toLocaleString('en')} items`;
  return new Malformed(line, problem, 'No object is that large. Save a long list of objects with -o json.');
}
