// Which apps a run renders, and from where.
import type { App, AppRenderer, Checkout, Origin } from '../../deployers/index.js';
import { UsageError } from '../../errors.js';
import { groupBy } from '../../model/group.js';
import { stubOf, type KubeObject } from '../../model/object/object.js';
import { declaredBy } from '../load/declared-objects.js';
import { typeAndLabelTest } from '../load/job-scope.js';
import type { Job } from '../load/subject.js';
import type { Session } from '../session.js';

export interface Chosen {
  app: App;
  renderer: AppRenderer;
  /** Absent where the controller is asked. */
  from?: { checkout: Checkout; origin: Origin };
}

/** Undefined for an app that comes from none of the checkouts. */
export async function checkoutOf(
  renderer: AppRenderer,
  app: KubeObject,
  checkouts: Checkout[],
): Promise<Chosen['from']> {
  for (const origin of checkouts.length > 0 ? await renderer.originsOf(app) : []) {
    const checkout = checkouts.find(({ remotes }) => remotes.has(origin.repository));
    if (checkout) return { checkout, origin };
  }
  return undefined;
}

/** A commit, a version, or a range of versions. */
const LOOKS_PINNED = /^[\da-f]{7,64}$|^v?\d+(\.[\dx*]+)+([-+].*)?$|[*<>=^~ ]/;

/** Undefined for an app that is pinned. A shallow clone has no tags, so there the name must tell. */
export function branchOf({ checkout, origin }: NonNullable<Chosen['from']>): string | undefined {
  const { repository, revision, isBranch } = origin;
  if (revision === 'HEAD') return checkout.remotes.get(repository) ?? revision;
  const follows =
    isBranch ??
    (checkout.branches.has(revision) || !(checkout.tags.has(revision) || LOOKS_PINNED.test(revision)));
  return follows ? revision : undefined;
}

/** Why the checkout does not stand for the app, for each app of which that is so. */
export function leftOutOfCheckouts(matched: Chosen[], branch: string | undefined): Map<Chosen, string> {
  const leftOut = new Map<Chosen, string>();
  for (const [checkout, own] of groupBy(matched, ({ from }) => from?.checkout)) {
    const branches = [...new Set(own.flatMap(({ from }) => (from && branchOf(from)) ?? []))].sort();
    if (branch === undefined && branches.length > 1)
      throw new UsageError(
        `The apps of --repo ${checkout?.title ?? ''} follow several branches: ${branches.join(', ')}.`,
        `Say with --branch which one the checkout stands for.${branches.includes('HEAD') ? ' To tell Git which one HEAD is, run `git remote set-head origin BRANCH`.' : ''}`,
      );
    for (const each of own) {
      const follows = each.from && branchOf(each.from);
      if (follows === undefined) leftOut.set(each, 'pinned to a tag or a commit');
      else if (follows !== (branch ?? follows)) leftOut.set(each, `following ${follows}`);
    }
  }
  return leftOut;
}

/** Whether the scope's types, names and namespaces can cover any of the app's objects. */
export function appScopeTest(session: Session, job: Job): (app: App) => boolean {
  const { allNamespaces, namespaces, args } = job.scope;
  const isAskedFor = typeAndLabelTest(session, { ...job, scope: { ...job.scope, selector: undefined } });
  const homes = namespaces.length > 0 ? namespaces : [session.cluster.namespace];
  const isHome = (namespace: string | undefined) =>
    allNamespaces || (namespace === undefined ? args.length > 0 : homes.includes(namespace));
  return ({ deletion, destination }) =>
    (args.length === 0 && isHome(destination)) ||
    deletion
      .objects('deploy')
      .some((ref) => isHome(ref.namespace) && isAskedFor(declaredBy(stubOf(ref), session.discovery)));
}
