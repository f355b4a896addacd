import { deployerNamed, DEPLOYERS } from '../../deployers/index.js';
import { UsageError } from '../../errors.js';
import type { KubeObject } from '../../model/object/object.js';
import { shellWord } from '../../model/text/shell.js';
import { prunes, type Plan } from '../../plan/index.js';
import { correctedFlag, namesManager, reach, type Override, type Policy } from '../../policy/index.js';

/** Finds the policy flags that name nothing in scope, and so are likely typos. A mistyped `--keep` keeps nothing. */
export class UnmatchedFlags {
  private paths: { action: Override; flag: string }[];
  private from: string[];
  private to: string | undefined;
  /** For a `--keep`, how it may have been meant. */
  private readonly corrections = new Map<string, string>();

  constructor(policy: Policy) {
    this.paths = (['keep', 'take'] as const).flatMap((action) =>
      policy[action].map((flag) => ({ action, flag })),
    );
    this.from = policy.from;
    this.to = deployerNamed(policy.to) ? undefined : policy.to;
  }

  see(object: KubeObject, { decisions, suspects }: Plan): void {
    if (this.paths.length + this.from.length === 0 && this.to === undefined) return;
    const managers = (object.metadata.managedFields ?? []).map(({ manager = '' }) => manager);
    this.from = this.from.filter((glob) => !managers.some((manager) => namesManager(glob, manager)));
    if (managers.some((manager) => manager === this.to)) this.to = undefined;
    const paths = [
      ...decisions.filter(({ kind }) => kind !== 'container').map(({ path }) => path),
      ...suspects,
    ];
    this.paths = this.paths.filter(
      ({ action, flag }) => !paths.some((path) => reach(action, flag, object, path) > 0),
    );
    const going = decisions.filter((each) => each.kind !== 'container' && prunes(each));
    for (const { action, flag } of this.paths) {
      if (action !== 'keep' || this.corrections.has(flag)) continue;
      const meant = going.map(({ path }) => correctedFlag(flag, object, path)).find(Boolean);
      if (meant) this.corrections.set(flag, meant);
    }
  }

  /** A mistyped `--keep` would let through the very deletion that it was meant to stop. */
  refuseTypos(): void {
    const typo = this.paths.find(({ action, flag }) => action === 'keep' && this.corrections.has(flag));
    if (!typo) return;
    throw new UsageError(
      `--keep ${typo.flag} matches nothing, but nearly matches a field that would be deleted. Nothing was written.`,
      `Did you mean --keep ${shellWord(this.corrections.get(typo.flag) ?? '')}?`,
    );
  }

  warnings(): string[] {
    const known = DEPLOYERS.map(({ manager }) => manager).join(', ');
    return [
      ...this.paths.map(
        ({ action, flag }) =>
          `--${action} ${flag} matches no stale field in scope. \`fieldmend scan -o wide\` lists their paths.`,
      ),
      ...this.from.map((glob) => `--from ${glob} matches no manager in scope.`),
      ...(this.to === undefined
        ? []
        : [
            `--to ${this.to} has written nothing in scope and is not a known controller (${known}). Nothing is pruned until a manager of exactly that name applies.`,
          ]),
    ];
  }
}
