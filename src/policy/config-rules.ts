import type { Skip, Subject } from '../compare/index.js';
import { qualifiedKind, type KubeObject } from '../model/object/object.js';
import { matchesGlob } from '../model/text/glob.js';
import type { Config, ConfigRule, ExpiredRule, KeepRule } from './config.js';
import { namesType } from './overrides.js';
import type { Policy } from './policy.js';

export function isAbout({ kind, namespace, name }: ConfigRule, object: KubeObject): boolean {
  const matches = (glob: string | undefined, text = '') => glob === undefined || matchesGlob(glob, text);
  if (!matches(namespace, object.metadata.namespace) || !matches(name, object.metadata.name)) return false;
  return (
    kind === undefined ||
    namesType(kind, object) ||
    [object.kind, qualifiedKind(object)].some((each) => matches(kind.toLowerCase(), each.toLowerCase()))
  );
}

export function keepRulesFor(config: Config | undefined, object: KubeObject): KeepRule[] {
  return config?.keep?.filter((rule) => isAbout(rule, object)) ?? [];
}

/** What the config file says of managers, as far as it holds for this object. */
export function managersFor(config: Config | undefined, object: KubeObject): Subject['configuredManagers'] {
  const { managers } = config ?? {};
  const live = managers?.live?.flatMap((each) =>
    typeof each === 'string' ? each : isAbout({ ...each, name: undefined }, object) ? each.name : [],
  );
  return managers && { ...managers, live };
}

/** The policy for one object: the flags, and what the config file adds to them for it. */
export function policyFor(policy: Policy, object: KubeObject): Policy {
  if (!policy.config) return policy;
  const { config, ...flags } = policy;
  return { ...flags, keep: [...flags.keep, ...keepRulesFor(config, object).map(({ path }) => path)] };
}

export function whyIgnored(config: Config | undefined, object: KubeObject): Skip | undefined {
  const rule = config?.ignore?.find((each) => isAbout(each, object));
  return (
    rule && { reason: 'ignored', hint: `The config file ignores it${rule.reason ? `: ${rule.reason}` : '.'}` }
  );
}

/** Days are UTC's, so that every machine agrees. */
export function expiredRules(config: Config | undefined, now = new Date()): ExpiredRule[] {
  const today = now.toISOString().slice(0, 10);
  const expired = (action: string, { kind, namespace, name, reason, until }: ConfigRule): ExpiredRule[] => {
    const scope = Object.entries({ kind, namespace, name }).flatMap(([key, glob]) =>
      glob ? [`${key} ${glob}`] : [],
    );
    const rule = scope.length > 0 ? `${action} for ${scope.join(', ')}` : action;
    return until !== undefined && until < today ? [{ rule, until, reason }] : [];
  };
  return [
    ...(config?.keep ?? []).flatMap((rule) => expired(`keep ${rule.path}`, rule)),
    ...(config?.ignore ?? []).flatMap((rule) => expired('ignore', rule)),
  ];
}
