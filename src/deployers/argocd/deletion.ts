import { getField, getIn, isEmptyCollection, textAt, textsAt, type Json } from '../../model/json/value.js';
import { isCrd, type KubeObject } from '../../model/object/object.js';
import { appName, appTitle, type StandDown } from '../apps/app.js';
import { hasEntryOf, type Deletion, type Occasion } from '../apps/deletion.js';
import { refOfInventoryId } from '../apps/membership.js';
import { DELETES_AS_HELM, helmsKeepMarkOn } from '../helm/deletion.js';
import { isAutomated, SYNC_OPTIONS, syncOptions } from './sync.js';
import { CLIENT_SIDE_MANAGERS } from './tracking.js';

const FINALIZER = /^resources-finalizer\.argocd\.argoproj\.io(\/(background|foreground))?$/;

/** The sync option that stops each kind of deletion. */
const OPTIONS = { deploy: 'Prune', removal: 'Delete' };

/** Argo CD deletes what a live tracking mark gives to the Application. `resources` are the items of its status, by id. */
export function deletionByApplication(
  application: KubeObject,
  resources: ReadonlyMap<string, Json>,
  isTracked: (live: KubeObject) => boolean,
): Deletion {
  const title = appTitle(appName(application));
  const policy = textsAt(application, 'spec', 'syncPolicy', 'syncOptions');

  function whyAllStay(occasion: Occasion): string | undefined {
    if (occasion === 'removal') {
      if (application.metadata.finalizers?.some((each) => FINALIZER.test(each))) return undefined;
      return `${title} has no resources finalizer. \`argocd app delete\` adds one, and then deletes the objects, unless it is given --cascade=false.`;
    }
    const prunes =
      isAutomated(application) && getIn(application, 'spec', 'syncPolicy', 'automated', 'prune') === true;
    return prunes ? undefined : `${title} does not prune by itself. A sync with --prune would delete it.`;
  }

  function whyThisStays(live: KubeObject, occasion: Occasion): string | undefined {
    if (!isTracked(live)) return `Its tracking mark does not name ${title}.`;
    if (live.metadata.ownerReferences?.length) return 'Argo CD leaves an object that has an owner.';
    // The object's own option outranks the Application's.
    const option = [...syncOptions(live), ...policy].find((each) => each.startsWith(`${OPTIONS[occasion]}=`));
    if (option?.endsWith('=false') || option === 'Prune=confirm') return `It has the sync option ${option}.`;
    if (occasion === 'deploy') return undefined;
    return isCrd(live)
      ? 'Argo CD spares CRDs when an Application is deleted.'
      : DELETES_AS_HELM.whyItStays(live, occasion);
  }

  return {
    objects: (occasion) =>
      [...resources]
        .filter(([, resource]) => occasion === 'removal' || getField(resource, 'hook') !== true)
        .map(([id, resource]) => refOfInventoryId(id, textAt(resource, 'version'))),
    whyItStays: (live, occasion) => whyThisStays(live, occasion) ?? whyAllStay(occasion),
    keepMark(live, ...occasions) {
      const names = occasions.map((occasion) => OPTIONS[occasion]);
      const others = syncOptions(live).filter((each) => !names.some((name) => each.startsWith(`${name}=`)));
      return `${SYNC_OPTIONS}=${[...others, ...names.map((name) => `${name}=false`)].join(',')}`;
    },
    hasDeployed: (live) => isTracked(live) && hasEntryOf(live, ...CLIENT_SIDE_MANAGERS),
    deletesFirst: !policy.includes('PruneLast=true'),
  };
}

export function argoKeepMarkOn(live: KubeObject): string | undefined {
  const option = syncOptions(live).find((each) => ['Prune=false', 'Delete=false'].includes(each));
  return option ? `${SYNC_OPTIONS}: ${option}` : helmsKeepMarkOn(live);
}

export function standDownOf(application: KubeObject): StandDown {
  const { finalizers = [] } = application.metadata;
  const others = finalizers.filter((each) => !FINALIZER.test(each));
  const patch = {
    ...(others.length < finalizers.length && { metadata: { finalizers: others } }),
    ...(isAutomated(application) && { spec: { syncPolicy: { automated: null } } }),
  };
  return {
    steps: 'remove its resources finalizer and its automated sync',
    patch: isEmptyCollection(patch) ? undefined : patch,
    deletion: " with kubectl, since Argo CD's own CLI and UI cascade by default",
  };
}
