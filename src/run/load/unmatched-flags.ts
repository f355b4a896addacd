import { namesManager, nextLacks, type Subject } from '../../compare/index.js';
import { removes, type Decision, type Plan } from '../../decide/index.js';
import { deployerNamed, DEPLOYERS } from '../../deployers/index.js';
import { UsageError } from '../../errors.js';
import type { TypeNames } from '../../kube/index.js';
import { formatPath, type Path } from '../../model/fieldset/path.js';
import { EMPTY } from '../../model/fieldset/set.js';
import type { KubeObject } from '../../model/object/object.js';
import { shellWord } from '../../model/text/shell.js';
import {
  isAbout,
  isAboutWholeObject,
  keepRulesFor,
  reach,
  type KeepRule,
  type Override,
  type Policy,
} from '../../policy/index.js';
import { correctedFlag, isSlipFor, namesAnyType } from './mistyped.js';

/** Finds the policy flags that name nothing in scope, and so are likely typos. A mistyped `--keep` keeps nothing. */
export class UnmatchedFlags {
  /** With `rule`, it comes from the config file, which serves every scope: only a near miss is worth a word. */
  private paths: { action: Override; flag: string; rule?: KeepRule }[];
  private from: string[];
  private to: string | undefined;
  /** For a `--keep`, how it may have been meant. */
  private readonly corrections = new Map<string, string>();
  /** For a `--take` that gives only the end of a path, as `--keep` may, the whole path. */
  private readonly wholePaths = new Map<string, string>();
  /** A config rule that would have protected an object, had its kind been spelt as that object's. */
  private mistyped?: { section: string; typed: string; meant: string };
  /** Kinds that the cluster lacks, in keep rules that would otherwise protect a field. */
  private readonly unknownKinds = new Set<string>();

  /** `served` is the cluster's types. A dump has none. */
  constructor(
    private readonly policy: Policy,
    private readonly served?: TypeNames[],
  ) {
    this.paths = (['keep', 'take'] as const).flatMap((action) =>
      policy[action].map((flag) => ({ action, flag })),
    );
    for (const rule of policy.config?.keep ?? []) this.paths.push({ action: 'keep', flag: rule.path, rule });
    this.paths = this.paths.filter(({ action, flag }) => action === 'take' || !isAboutWholeObject(flag));
    this.from = policy.from;
    this.to = deployerNamed(policy.to) ? undefined : policy.to;
  }

  see(subject: Subject, { decisions, suspects }: Plan): void {
    const { live: object } = subject;
    const going = () =>
      decisions.filter((each) => each.kind !== 'container' && mayGo(subject, each)).map(({ path }) => path);
    if (this.policy.config) this.seeKinds(object, [...going(), ...suspects]);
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
    for (const { flag } of this.paths.filter(({ action }) => action === 'take')) {
      const whole = paths
        .map((path) => path.slice(0, reach('keep', flag, object, path)))
        .find(({ length }) => length > 0);
      if (whole) this.wholePaths.set(flag, formatPath(whole));
    }
    for (const { action, flag, rule } of this.paths) {
      if (action !== 'keep' || isElsewhere(rule) || this.corrections.has(flag)) continue;
      const meant = going()
        .map((path) => correctedFlag(flag, object, path))
        .find(Boolean);
      if (meant) this.corrections.set(flag, meant);
    }
  }

  /** Looks for config rules that miss an object only by their kind. `going` is what the object may lose. */
  private seeKinds(object: KubeObject, going: Path[]): void {
    const {
      served,
      policy: { config },
    } = this;
    if (!served || going.length === 0) return;
    const rules: Partial<KeepRule>[] = [...(config?.keep ?? []), ...(config?.ignore ?? [])];
    for (const rule of rules) {
      const { kind, path: kept } = rule;
      if (kind === undefined || isAbout(rule, object) || !isAbout({ ...rule, kind: undefined }, object))
        continue;
      if (kept !== undefined && !going.some((path) => correctedFlag(kept, object, path))) continue;
      if (isSlipFor(kind, object, served)) {
        this.mistyped ??= {
          section: kept === undefined ? 'ignore' : 'keep',
          typed: kind,
          meant: object.kind,
        };
      } else if (kept !== undefined && !namesAnyType(kind, served)) {
        this.unknownKinds.add(kind);
      }
    }
  }

  /** A mistyped `--keep` or config rule would let through the very deletion that it was meant to stop. */
  refuseTypos(): void {
    if (this.mistyped) {
      const { section, typed, meant } = this.mistyped;
      throw new UsageError(
        `The config file's ${section} rule for kind ${typed} matches nothing, but nearly matches a ${meant} that would lose a field. Nothing was written.`,
        `Did you mean kind: ${meant}? If not, write the kind with its group, as in ${typed.replace(/\..*/, '')}.example.com.`,
      );
    }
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
      ...this.paths.filter(({ rule }) => !rule).map(({ action, flag }) => this.whyUnmatched(action, flag)),
      ...[...this.unknownKinds, ...(this.mistyped ? [this.mistyped.typed] : [])].map(
        (kind) =>
          `The config file has a rule for kind ${kind}, which matches no type here, so it protects nothing.`,
      ),
      ...this.from.map((glob) => `--from ${glob} matches no manager in scope.`),
      ...(this.to === undefined
        ? []
        : [
            `--to ${this.to} has written nothing in scope and is not a known deployer (${known}). Nothing is pruned until a manager of exactly that name applies.`,
          ]),
    ];
  }

  private whyUnmatched(action: Override, flag: string): string {
    const whole = action === 'take' ? this.wholePaths.get(flag) : undefined;
    return whole === undefined
      ? `--${action} ${flag} matches no stale field in scope. \`fieldmend scan -o wide\` lists their paths.`
      : `--take ${flag} takes nothing, because --take needs a field's whole path. Did you mean --take ${shellWord(whole)}?`;
  }
}

/** Besides leftovers: what a forecast may let go, what the next manifest drops, and what the controller takes by itself. */
function mayGo(subject: Subject, decision: Decision): boolean {
  const { action, owner, path } = decision;
  if (decision.isDeployers) return nextLacks(subject, path);
  if (action === 'leave') return subject.deployer.takesOver?.({ ...owner, fields: EMPTY }) ?? false;
  return removes(decision) || decision.role === 'held';
}
