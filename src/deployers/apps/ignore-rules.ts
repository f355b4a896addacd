import type { KubeObject } from '../../model/object/object.js';
import type { Exemptions, IgnoreStep, Skip } from '../../compare/index.js';

/**
 * One rule from a controller's settings. Whatever cannot be evaluated exactly is widened, in the
 * objects it selects and in its paths, so that a doubt leaves a field alone rather than prunes it.
 */
export interface IgnoreRule {
  /** Where it is set: "spec.ignore of Kustomization flux-system/apps". */
  origin: string;
  selects(object: KubeObject): boolean;
  /** An empty path is the whole object. */
  paths: IgnoreStep[][];
  /** Those of the paths that were not widened. Absent if none was. */
  exactPaths?: IgnoreStep[][];
  managers: string[];
}

export const NO_EXEMPTIONS: Exemptions = { managers: [], paths: [] };

export function skipping(reason: Skip['reason'], hint: string): Exemptions {
  return { ...NO_EXEMPTIONS, skip: { reason, hint } };
}

/** `skip` is added, unless a rule covers the whole object. */
export function exemptionsFrom(rules: readonly IgnoreRule[], object: KubeObject, skip?: Skip): Exemptions {
  const selecting = rules.filter((rule) => rule.selects(object));
  if (selecting.length === 0 && !skip) return NO_EXEMPTIONS;
  const whole = selecting.find((rule) => rule.paths.some((path) => path.length === 0));
  if (whole) {
    return skipping(
      'opted-out',
      `A rule in ${whole.origin} covers the whole object, or cannot be narrowed down. ` +
        'Rewrite it with plain paths to migrate the rest.',
    );
  }
  return {
    ...(skip && { skip }),
    managers: selecting.flatMap((rule) => rule.managers),
    paths: selecting.flatMap((rule) => rule.paths),
  };
}

/** What the rules are certain to name in the object. */
export function ignoredExactly(
  rules: readonly IgnoreRule[],
  object: KubeObject,
): Pick<Exemptions, 'managers' | 'paths'> {
  const selecting = rules.filter((rule) => rule.selects(object));
  return {
    managers: selecting.flatMap((rule) => rule.managers),
    paths: selecting.flatMap((rule) => rule.exactPaths ?? rule.paths).filter((path) => path.length > 0),
  };
}

/** RFC 6901, forgiving a slash too few at the start or too many at the end. */
export function pointerPath(pointer: string): IgnoreStep[] {
  const trimmed = pointer.replace(/^\/|\/$/g, '');
  if (trimmed === '') return [];
  return trimmed.split('/').map((name) => ({ name: name.replaceAll('~1', '/').replaceAll('~0', '~') }));
}
