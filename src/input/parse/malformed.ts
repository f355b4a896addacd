import { LIMITS } from './limits.js';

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
