import type { Change, DryRuns, Projection } from '../forecast/index.js';
import type { Path } from '../model/fieldset/path.js';
import type { FieldSet } from '../model/fieldset/set.js';
import { qualifiedKind, type KubeObject } from '../model/object/object.js';

/** One reason to hold back a deletion, with every test that finds it. */
export interface Guard {
  name: string;
  /** What it holds, in Markdown, for the table in the manual. */
  holds: string;
  /** What would go wrong, for reports. */
  reason: string;
  /** It states a fact or someone else's wish, so `--unprotect` cannot turn it off. */
  fixed?: true;
  /** Its cause can pass, so what it holds goes under fieldmend-held and is judged again by every forecast. */
  temporary?: true;
  /** It asks whether a deletion was meant. For `fix`, a manifest that drops the field is the answer. */
  asksIntent?: true;
  /** It holds even a field that the deploy would have deleted without fieldmend. */
  outranksDeploy?: true;
  /** What it holds is the work of controllers, and no drift. */
  holdsControllersWork?: true;
  /** Tests that need only metadata, so that a scan applies them too. */
  byPath?: PathTest[];
  /** Whether to hold a list item or map in which another owner's value would stay. */
  byOwners?(part: { path: Path; apiVersion: string; isMap: boolean }): boolean;
  /** Whether `byForecast` would hold a value that is kept already. `hasOtherDefault`: one would come in its place. */
  recognises?(kept: { live: KubeObject; path: Path; hasOtherDefault?: boolean }): boolean;
  // The rest need the live object. Each returns the paths to hold, and the plan is then made again.
  byProjection?(input: GuardInput): Path[] | Promise<Path[]>;
  byRefusal?(input: GuardInput, refusal: Refusal): Promise<Path[]>;
  byForecast?(input: GuardInput, outcome: Predicted): Path[] | Promise<Path[]>;
}

/** `on` is asked of every object, and `at` sees only the path, so that like objects can share its answers. */
export interface PathTest {
  on?(object: KubeObject): boolean;
  at(field: FieldNames): boolean;
}

export interface FieldNames {
  /** Undefined for a list item. */
  names: (string | undefined)[];
  /** The name directly under `.spec`. */
  spec: string;
  /** The key, for one of the object's own labels or annotations. */
  mark: string;
}

/** What a plan would have deleted from one live object. */
export interface GuardInput {
  runs: DryRuns;
  live: KubeObject;
  /** What the deployer will apply, where that is known. */
  manifest?: KubeObject;
  projection: Projection;
  /** The manifest is the user's word on what the object should be. Otherwise a guard that has two readings holds more. */
  trustsManifest: boolean;
  /** The deployer installs the whole object, and cannot be merely patching it. */
  isInstalledWhole: boolean;
  /** The undeclared values that go because of the plan, less bookkeeping and known defaults. */
  leftovers: Path[];
  /** Values that the manifest has just dropped, and that only the handover lets go. */
  freed: Path[];
  /** The kept values that `--take` lets go of. */
  released: Path[];
  /** The values that the plan keeps. */
  kept: Path[];
  /** What a client-side deployer's own entry holds. What it does not declare of that, the server filled in. */
  ownUpdates: FieldSet;
  /** What anyone owns, and the unowned values found so far. */
  claimed: FieldSet;
  /** Unowned values count as leftovers. */
  takesOrphans: boolean;
  /** The deployer's Apply entry. */
  applied: FieldSet;
  /** The server's view of the object's fields, if it has been asked for. */
  allFields?: FieldSet;
  /** The lists of a type's objects in the namespace, for each moment at which the values will be gone. */
  neighbours(type: string): Promise<KubeObject[]>[];
  warn(message: string): void;
  askAllFields(): Promise<FieldSet | undefined>;
  /** Those of the unowned paths that are someone's values rather than defaults. */
  unownedValues(paths: Path[]): Promise<Path[]>;
}

export interface Refusal {
  /** The values that go because of the plan. */
  removals: Path[];
  /** Whether the server accepts the plan with these held back. */
  acceptsHolding(paths: Path[]): Promise<boolean>;
}

export interface Predicted {
  result: KubeObject;
  changes: Change[];
  /** The leaves that the deployer declares. */
  declared: Path[];
}

/** Each type is a `Kind` in the core group, or else a `Kind.group`. */
export function ofType(...types: string[]): (object: KubeObject) => boolean {
  return (object) => types.includes(qualifiedKind(object));
}

/** Whether a label's or annotation's prefix is one of the domains, or lies under one. */
export function inDomains(key: string, domains: string[]): boolean {
  const [prefix = ''] = key.split('/');
  return domains.some((domain) => prefix === domain || prefix.endsWith(`.${domain}`));
}
