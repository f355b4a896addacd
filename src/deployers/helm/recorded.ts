import { refOf, type KubeObject } from '../../model/object/object.js';
import { isApplyOf } from '../../model/ownership/entry.js';
import type { Skip } from '../../policy/index.js';
import { failureOf, type ReleaseName } from '../apps/app.js';
import type { Deployer } from '../deployer.js';
import { manifestIn } from './record.js';

const [RELEASE_NAME, RELEASE_NAMESPACE] = ['meta.helm.sh/release-name', 'meta.helm.sh/release-namespace'];
const ADD_OR_DELETE = 'It is not in Git: add it or delete it.';

export function releaseNamedBy({ metadata: { annotations } }: KubeObject): ReleaseName | undefined {
  const [name, namespace] = [annotations?.[RELEASE_NAME], annotations?.[RELEASE_NAMESPACE]];
  return name && namespace ? { namespace, name } : undefined;
}

export function leftBehindBy({ namespace, name }: ReleaseName, what: string): Skip {
  return {
    reason: 'unmanaged',
    hint: `Its Helm release, ${namespace}/${name}, ${what}. ${ADD_OR_DELETE}`,
    leftBehind: true,
  };
}

/** What the object's release says of it, for Helm and for the controllers that drive Helm. */
export const recordedInRelease: NonNullable<Deployer['recorded']> = (object, { entries, app, releases }) => {
  if (object.metadata.annotations?.['helm.sh/hook'] !== undefined) {
    return {
      notApplied: {
        reason: 'unmanaged',
        hint: 'It is a Helm hook, which no upgrade applies again, so nothing would be pruned from it.',
      },
    };
  }
  const named = releaseNamedBy(object);
  const isHelmItself = !entries.some(({ manager }) => manager === 'helm-controller');
  if (!named && isHelmItself && object.kind === 'CustomResourceDefinition') {
    const hint =
      "Helm installed it from the chart's crds/ folder, which no upgrade applies again, so nothing would be pruned from it.";
    return { notApplied: { reason: 'unmanaged', hint } };
  }
  const release = named && releases?.get(app?.release ?? named);
  if (!release) return undefined;
  const { namespace, name, status, deployed, failed } = release;
  if (/^pending-|^uninstalling$/.test(status)) {
    return {
      locked: {
        reason: 'locked',
        hint: `Its Helm release, ${namespace}/${name}, is ${status}. Wait for that to end, or roll the release back.`,
      },
    };
  }
  const newest = failed ?? deployed;
  if (status === 'uninstalled') return { notApplied: leftBehindBy(release, 'has been uninstalled') };
  if (!newest) {
    // With an Apply entry there is still something to go by, and the record may be in a database.
    const isGone = isHelmItself && !entries.some((entry) => isApplyOf(entry, 'helm'));
    return isGone
      ? {
          notApplied: leftBehindBy(
            release,
            'has no record in the cluster, so no upgrade can reach the object',
          ),
        }
      : undefined;
  }

  const ref = refOf(object);
  const [last, next] = [manifestIn(deployed, ref), manifestIn(failed, ref)];
  if (!last && !next) return { notApplied: leftBehindBy(release, 'no longer has the object') };
  return {
    basis: 'release',
    last,
    next,
    adds: { labels: { 'app.kubernetes.io/managed-by': 'Helm' } },
    clientSide: app?.isServerSide?.(object) ? undefined : !newest.serverSide,
    absorbs: !(deployed ?? newest).serverSide,
    release: { namespace, name, revision: newest.number },
    failure:
      failed &&
      failureOf({ kind: 'Release', namespace, name }, failed.description, releases?.context ?? '', {
        scope: ['-n', namespace],
      }),
    get contested(): Skip | undefined {
      const names = releases?.listing(ref).map((each) => `${each.namespace}/${each.name}`) ?? [];
      const hint = `The Helm releases ${names.join(' and ')} each list this object. Remove it from all but one.`;
      return names.length > 1 ? { reason: 'ambiguous', hint } : undefined;
    },
  };
};
