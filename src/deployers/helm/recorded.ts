import type { DeployerFacts, Skip } from '../../compare/index.js';
import { refOf, type KubeObject, type ObjectType } from '../../model/object/object.js';
import { isApplyOf } from '../../model/ownership/entry.js';
import { failureOf, type Marks, type ReleaseName } from '../apps/app.js';
import type { Deployer, Recorded, Writer } from '../deployer.js';
import { timesOf } from './history.js';
import { copiesIn } from './record.js';
import { revisionsOf, type Release } from './releases.js';

export const RELEASE_NAME = 'meta.helm.sh/release-name';
const RELEASE_NAMESPACE = 'meta.helm.sh/release-namespace';

export const UNLOCK = 'Wait for that to end, or roll the release back.';

/** What Helm adds to each object of a release. */
export const marksOf = ({ namespace, name }: ReleaseName): Marks => ({
  labels: { 'app.kubernetes.io/managed-by': 'Helm' },
  annotations: { [RELEASE_NAME]: name, [RELEASE_NAMESPACE]: namespace },
});

export function releaseNamedBy({ metadata: { annotations } }: KubeObject): ReleaseName | undefined {
  const [name, namespace] = [annotations?.[RELEASE_NAME], annotations?.[RELEASE_NAMESPACE]];
  return name && namespace ? { namespace, name } : undefined;
}

/** Of the objects that Helm writes, hooks, `crds/` and a Namespace from `--create-namespace` are in no revision. */
export function isOutsideRelease(object: KubeObject): boolean {
  return !releaseNamedBy(object) || object.metadata.annotations?.['helm.sh/hook'] !== undefined;
}

/** The names under which Helm writes: its own, and those of the programs that are known to drive it. */
export const DRIVES_HELM = /^(helm-controller$|fleetagent$|terraform-provider-helm)/;
export const isHelmsName = (manager: string): boolean => manager === 'helm' || DRIVES_HELM.test(manager);

/** An object whose marks name a release that lacks it. Marks get copied, so only Helm's entry shows that it was the release's. */
function notInRelease({ namespace, name, status }: Release, entries: readonly Writer[]): Recorded {
  const isLeft =
    ['deployed', 'uninstalled'].includes(status) && entries.some(({ manager }) => isHelmsName(manager));
  const hint = !isLeft
    ? `It has the marks of the Helm release ${namespace}/${name}, which does not list it.`
    : status === 'deployed'
      ? `Its Helm release, ${namespace}/${name}, no longer has the object. Add it to the chart, or delete it.`
      : `Its Helm release, ${namespace}/${name}, has been uninstalled. Deploy the object another way, or delete it.`;
  return { notApplied: { reason: 'unmanaged', hint, ...(isLeft && { leftBehind: true }) }, isUnlisted: true };
}

/** What the object's release says of it, for Helm and for the controllers that drive Helm. */
export const recordedInRelease: NonNullable<Deployer['recorded']> = (object, known) => {
  const { entries, app, releases } = known;
  if (object.metadata.annotations?.['helm.sh/hook'] !== undefined) {
    return {
      notApplied: {
        reason: 'unmanaged',
        hint: 'It is a Helm hook, which no upgrade applies again, so nothing would be pruned from it.',
      },
    };
  }
  // An upgrade goes by its own record, whichever release has marked the object since.
  const named =
    known.release && releases?.lists(known.release, refOf(object)) ? known.release : releaseNamedBy(object);
  const isHelmItself = !entries.some(
    ({ manager }) => manager === 'helm-controller' || manager === 'fleetagent',
  );
  if (!named && isHelmItself && object.kind === 'CustomResourceDefinition') {
    const hint =
      "Helm installed it from the chart's crds/ folder, which no upgrade applies again, so nothing would be pruned from it.";
    return { notApplied: { reason: 'unmanaged', hint } };
  }
  if (
    !named &&
    isHelmItself &&
    object.kind === 'Namespace' &&
    !entries.some((entry) => isApplyOf(entry, 'helm'))
  ) {
    const hint = 'Helm made it for --create-namespace, and no upgrade applies it again.';
    return { notApplied: { reason: 'unmanaged', hint } };
  }
  const release = named && releases?.get(app?.release ?? named);
  if (!release) return undefined;
  const { namespace, name, status, deployed, failed, attempts, superseded } = release;
  if (/^pending-|^uninstalling$/.test(status)) {
    const message = `Its Helm release, ${namespace}/${name}, is ${status}`;
    // A deploy command's own dry run has the last word, and a controller that drives Helm unlocks its release.
    const refusal = isHelmItself && !known.release ? { message, hint: UNLOCK } : undefined;
    return { locked: { reason: 'locked', hint: `${message}. ${UNLOCK}` }, refusal };
  }
  if (status === 'uninstalled') return notInRelease(release, entries);
  // A release may keep its records in a database, so having none in the cluster says nothing of its objects.
  const [newest] = revisionsOf(release);
  if (!newest) return undefined;

  const ref = refOf(object);
  const running = deployed ?? superseded;
  const deployedCopies = copiesIn(running, ref);
  const attempted = attempts.map((revision) => copiesIn(revision, ref)).filter(({ length }) => length > 0);
  const [last, next] = [deployedCopies.at(-1), attempted[0]?.at(-1)];
  // Only a deployed revision shows that the chart has dropped the object. Otherwise a record may be missing.
  if (!last && !next) return deployed && notInRelease(release, entries);
  return {
    basis: 'release',
    last,
    next,
    alsoDeployed: [...deployedCopies.slice(0, -1), ...attempted.flat()],
    alsoNext: (attempted[0] ?? deployedCopies).slice(0, -1),
    ...timesOf(releases?.historyOf(release) ?? [], ref),
    adds: { labels: marksOf(release).labels },
    clientSide: app?.isServerSide?.(object) ? undefined : !newest.serverSide,
    absorbs: !(running ?? newest).serverSide,
    release: { namespace, name, revision: newest.number },
    failure:
      failed &&
      failureOf({ kind: 'Release', namespace, name }, failed.description, releases?.context ?? '', {
        scope: ['-n', namespace],
      }),
    get contested(): Skip | undefined {
      // `--history-max` removes the records of failed revisions too.
      const hasGap = release.newest - (running?.number ?? 0) > attempts.length;
      if (superseded ?? hasGap) {
        const lack = superseded ? 'has no deployed revision' : 'has lost the record of a failed revision';
        const hint = `Its Helm release, ${namespace}/${name}, ${lack}, so its records may not show what is running. Upgrade it or roll it back first.`;
        return { reason: 'unchecked', hint };
      }
      const names = releases?.listing(ref).map((each) => `${each.namespace}/${each.name}`) ?? [];
      const hint = `The Helm releases ${names.join(' and ')} each list this object. Remove it from all but one.`;
      return names.length > 1 ? { reason: 'ambiguous', hint } : undefined;
    },
  };
};

/** Helm reads the last revision's manifests at each upgrade, and fails on one whose API the cluster no longer serves. */
export function lostApi({ apiVersion, kind }: ObjectType): NonNullable<DeployerFacts['refusal']> {
  return {
    message: `the release's record has it as a ${kind} of ${apiVersion}, which the cluster no longer serves`,
    hint: "No change to the chart cures that. Rewrite the record with Helm's mapkubeapis plugin, or install that CRD again.",
  };
}
