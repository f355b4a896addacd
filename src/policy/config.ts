/** Which objects a rule is about, by globs, and why it is there. */
export interface ConfigRule {
  kind?: string;
  namespace?: string;
  name?: string;
  reason?: string;
  /** The last day on which it needs no second look. It stays in force afterwards: a date must never delete anything. */
  until?: string;
}

export type KeepRule = ConfigRule & { path: string };

/** A manager that is live only on some objects. `name` is the manager's. */
export type LiveManager = { name: string } & Pick<ConfigRule, 'kind' | 'namespace'>;

/** A team's standing decisions. */
export interface Config {
  managers?: { old?: string[]; live?: (string | LiveManager)[]; forced?: string[] };
  keep?: KeepRule[];
  ignore?: ConfigRule[];
  journals?: { namespace?: string };
}

export interface ExpiredRule {
  /** Such as `keep .data.legacy for kind ConfigMap, namespace shop`. */
  rule: string;
  until: string;
  reason?: string;
}
