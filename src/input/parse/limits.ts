const MIB = 2 ** 20;

/** Each is far above what a cluster can hold; docs/offline.md states them. */
export const LIMITS = {
  /** One file, or stdin. */
  inputBytes: 8 * 1024 * MIB,
  /** What is parsed in one go: an item of a list, or a document that cannot be split into items. */
  excerptLength: 128 * MIB,
  depth: 200,
  /** What aliases may add to an excerpt: this many characters, plus `aliasFactor` times its length. */
  aliasAllowance: 100_000,
  aliasFactor: 20,
} as const;

export const inMebibytes = (size: number): string => `${size / MIB} MiB`;
