import { deployerNamed, DEPLOYERS } from '../../deployers/index.js';
import type { KubeObject } from '../../model/object/object.js';
import type { Plan } from '../../plan/index.js';
import { namesManager, reach, type Override, type Policy } from '../../policy/index.js';

/** Finds the policy flags that name nothing in scope, and so are likely typos. A mistyped `--keep` keeps nothing. */
export class UnmatchedFlags {
  private paths: { action: Override; flag: string }[];
  private from: string[];
  private to: string | undefined;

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
