import { deployerNamed, DEPLOYERS } from '../../deployers/index.js';
import { UsageError } from '../../errors.js';
import { EMPTY } from '../../model/fieldset/set.js';
import { resolvesEither } from '../../model/ownership/aliases.js';
import { shellWord } from '../../model/text/shell.js';
import { prunes, type Decision, type Plan, type Subject } from '../../plan/index.js';
import {
  correctedFlag,
  keepRulesFor,
  namesManager,
  reach,
  type KeepRule,
  type Override,
  type Policy,
} from '../../policy/index.js';

/** Finds the policy flags that name nothing in scope, and so are likely typos. A mistyped `--keep` keeps nothing. */
export class UnmatchedFlags {
  /** With `rule`, it comes from the config file, which serves every scope: only a near miss is worth a word. */
  private paths: { action: Override; flag: string; rule?: KeepRule }[];
  private from: string[];
  private to: string | undefined;
  /** For a `--keep`, how it may have been meant. */
  private readonly corrections = new Map<string, string>();

  constructor(private readonly policy: Policy) {
    this.paths = (['keep', 'take'] as const).flatMap((action) =>
      policy[action].map((flag) => ({ action, flag })),
    );
    for (const rule of policy.config?.keep ?? []) this.paths.push({ action: 'keep', flag: rule.path, rule });
    this.from = policy.from;
    this.to = deployerNamed(policy.to) ? undefined : policy.to;
  }

  see(subject: Subject, { decisions, suspects }: Plan): void {
    const { live: object } = subject;
    if (this.paths.length + this.from.length === 0 && this.to === undefined) return;
    const managers = (object.metadata.managedFields ?? []).map(({ manager = '' }) => manager);
    this.from = this.from.filter((glob) => !managers.some((manager) => namesManager(glob, manager)));
    if (managers.some((manager) => manager === this.to)) this.to = undefined;
    const paths = [
      ...decisions.filter(({ kind }) => kind !== 'container').map(({ path }) => path),
      ...suspects,
    ];
    const rules = keepRulesFor(this.policy.config, object);
    const isElsewhere = (rule?: KeepRule) => rule !== undefined && !rules.includes(rule);
    this.paths = this.paths.filter(
      ({ action, flag, rule }) =>
        isElsewhere(rule) || !paths.some((path) => reach(action, flag, object, path) > 0),
    );
    const going = decisions.filter((each) => each.kind !== 'container' && mayGo(subject, each));
    for (const { action, flag, rule } of this.paths) {
      if (action !== 'keep' || isElsewhere(rule) || this.corrections.has(flag)) continue;
      const meant = going.map(({ path }) => correctedFlag(flag, object, path)).find(Boolean);
      if (meant) this.corrections.set(flag, meant);
    }
  }

  /** A mistyped `--keep` would let through the very deletion that it was meant to stop. */
  refuseTypos(): void {
    const typo = this.paths.find(({ action, flag }) => action === 'keep' && this.corrections.has(flag));
    if (!typo) return;
    const meant = this.corrections.get(typo.flag) ?? '';
    throw new UsageError(
      `${typo.rule ? "The config file's keep" : '--keep'} ${typo.flag} matches nothing, but nearly matches a field that would be deleted. Nothing was written.`,
      typo.rule
        ? `Did you mean ${meant}? If not, narrow the rule with a kind, a namespace or a name.`
        : `Did you mean --keep ${shellWord(meant)}?`,
    );
  }

  warnings(): string[] {
    const known = DEPLOYERS.map(({ manager }) => manager).join(', ');
    return [
      ...this.paths
        .filter(({ rule }) => !rule)
        .map(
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

/** Besides leftovers: what a forecast may let go, what the next manifest drops, and what the controller takes by itself. */
function mayGo({ next, delivery }: Subject, decision: Decision): boolean {
  const { action, owner, path } = decision;
  if (decision.class === 'shared') return next !== undefined && !resolvesEither(next, path);
  if (action === 'leave') return delivery.takesOver?.({ ...owner, fields: EMPTY }) ?? false;
  return prunes(decision) || owner.role === 'held';
}
