import type { Path } from '../../model/fieldset/path.js';
import { resolve, resolveWithNull } from '../../model/fieldset/resolve.js';
import { isGenerated } from '../../model/object/default-values.js';
import { hasGoType } from '../../model/object/go-types.js';
import { resolvesEither } from '../../model/ownership/aliases.js';
import { isBuiltIn } from '../../model/ownership/versions.js';
import type { Difference } from '../difference.js';
import { isApplier, isTakenOver } from '../owners.js';
import type { Subject } from '../subject.js';
import { isSameValue } from './walk.js';

/** What the deployer's next apply does about a difference. */
export type NextApply = 'stays' | 'resets' | 'conflicts';

/** Undefined without a manifest and a deployer to apply it. */
export function nextApplyOf(difference: Difference, subject: Subject): NextApply | undefined {
  const { live, next, deployer } = subject;
  if (!next || deployer.manager === undefined) return undefined;
  // The server keeps a Service's address and node ports unless it is sent others.
  if (difference.kind === 'extra' && isGenerated(live, difference.path)) return 'stays';
  return deployer.clientSide ? afterPatch(difference, subject) : afterApply(difference, subject);
}

/** A server-side apply sets what it declares, and prunes what only the applier owns. */
function afterApply({ kind, path, owners }: Difference, subject: Subject): NextApply {
  const { next, deployer } = subject;
  const others = owners.filter((owner) => !isApplier(owner, deployer));
  const rivals = others.filter((owner) => !isTakenOver(owner, subject));
  if (kind !== 'extra' || resolveWithNull(next, path) === null)
    return deployer.unforced && others.length > 0 ? 'conflicts' : 'resets';
  return owners.length > 0 && rivals.length === 0 && deployer.prunes !== 'never' ? 'resets' : 'stays';
}

/**
 * A client-side deployer sets what it declares, and deletes what its last manifest had, whoever owns it. It has no
 * schema for a custom resource, so there it replaces lists whole. Helm does not even look at a live custom resource,
 * and sends only what differs between its last manifest and the next.
 */
function afterPatch({ kind, path, dropped }: Difference, { live, last, next, deployer }: Subject): NextApply {
  const list = isBuiltIn(live.apiVersion) ? undefined : outermostList(next, path);
  if (deployer.replaces) return 'resets';
  if (!hasGoType(live.apiVersion) && deployer.ignoresLiveCustomResources) {
    const sent = list ?? path;
    return isSameValue(resolve(last, sent), resolve(next, sent)) ? 'stays' : 'resets';
  }
  // Helm goes by its last deployed revision, so what only a failed one had stays.
  const isDeleted = dropped && (!last || resolvesEither(last, path));
  const isCleared = path.some((_, depth) => resolveWithNull(next, path.slice(0, depth + 1)) === null);
  return kind !== 'extra' || isDeleted || isCleared || list ? 'resets' : 'stays';
}

function outermostList(manifest: Subject['next'], path: Path): Path | undefined {
  return path.map((_, depth) => path.slice(0, depth + 1)).find((at) => Array.isArray(resolve(manifest, at)));
}
