// Which differences from a fresh install may outlast `fix --take-edits` and a deploy. The evidence is the history and the
// objects, and never fieldmend's report. Shares no code with src/.
import { overlap } from '../../changes.js';
import { LIVE_CONTROLLER } from '../author.js';
import { DEPLOYERS } from '../deployers.js';
import { entriesOf, fieldsOf, isHollow, realChanges } from '../inspect.js';

/** By kind, the paths of which docs/guards.md says that a guard holds them, or that the server refuses their removal. */
const GUARDED = {
  any: /finalizers|replicas$|restartedAt$|securityContext|automountServiceAccountToken$|suspend$|paused$|partition$|caBundle$/,
  ServiceAccount: /secrets|imagePullSecrets|role-arn$/,
  ClusterRole: /^\.rules$/,
  Secret: /^\.(data|type|metadata\.annotations)/,
  Service: /^\.spec\.(type|externalIPs|externalTrafficPolicy)$/,
  Ingress: /^\.spec\.tls$/,
  NetworkPolicy: /^\.spec\.egress$/,
  PersistentVolume: /^\.spec\.(claimRef|persistentVolumeReclaimPolicy|nfs)/,
  PersistentVolumeClaim: /^\.spec\.|pv\.kubernetes\.io/,
  StatefulSet: /^\.spec\.(podManagementPolicy|volumeClaimTemplates)$/,
  Job: /^\.spec\.(template|completions|parallelism)/,
};

/** Defaults that follow another value, or that an older API or CRD may have filled in otherwise. */
const OLD_DEFAULTS =
  /\.(imagePullPolicy|targetPort|policyTypes|revisionHistoryLimit|mode|times|finish)$|\.updateStrategy\./;

export const parentOf = (path) => path.replace(/\.[^.[\]]*$|\[[^\]]*\]$/, '');

/** A path of fieldsV1 keys, as `changesBetween` writes it. */
function textOf(path) {
  const keysOf = (step) =>
    Object.entries(JSON.parse(step.slice(2))).map(([key, value]) => `${key}=${JSON.stringify(value)}`);
  const written = {
    f: (step) => `.${step.slice(2)}`,
    v: (step) => `[=${JSON.stringify(JSON.parse(step.slice(2)))}]`,
    k: (step) => `[${keysOf(step).sort()}]`,
  };
  return path.map((step) => written[step[0]](step)).join('');
}

/** The path of each scalar and each empty map or list, whose items are not told apart. */
function leavesOf(value, path = '') {
  if (typeof value !== 'object' || isHollow(value)) return [{ path, value }];
  return Object.entries(value).flatMap(([key, part]) =>
    leavesOf(part, Array.isArray(value) ? `${path}[]` : `${path}.${key}`),
  );
}

const ownedBy = (object, test) => fieldsOf(entriesOf(object, test)).map(textOf);
const isContent = ({ path }) => !/^\.(apiVersion|kind|metadata)/.test(path);

/** Gives the test of a change from the fresh install to the settled object. */
export function mayStay({ history, before, settled, fresh, git, last }) {
  const { kind } = before;
  const { isInferred, manager } = DEPLOYERS[history.deployer];
  // Beside a deployer with no known name, the object's first writer may be a second pipeline.
  const isOther = (name) =>
    name === LIVE_CONTROLLER || (isInferred && [history.steps[0].as, 'before-first-apply'].includes(name));
  const others = [before, settled].flatMap((object) => ownedBy(object, isOther));
  const declaredEmpty = leavesOf(git).flatMap(({ path, value }) => (isHollow(value) ? path : []));
  const text = JSON.stringify(settled);

  const extra = realChanges(fresh, before)
    .filter(isContent)
    .flatMap(({ to }) => (to === undefined ? [] : leavesOf(to)));
  const declared = new Set(
    leavesOf(git)
      .filter(isContent)
      .map(({ path }) => path.replace(/\[.*/, '')),
  );
  const seemsToPatch =
    manager !== 'helm' &&
    !git.spec?.template &&
    !git.spec?.jobTemplate &&
    extra.length >= 3 &&
    extra.length > declared.size;

  const isGuarded = (path) => GUARDED.any.test(path) || GUARDED[kind]?.test(path);
  const isMounted = ({ name }) =>
    others.some((path) => path.includes('.volumeMounts[')) && text.split(`"name":"${name}"`).length > 2;
  const reasons = [
    () => seemsToPatch,
    ({ path }) => others.some((each) => overlap(each, path)),
    ({ path, to }) =>
      isGuarded(path) ||
      (to?.constructor === Object && leavesOf(to, path).every((leaf) => isGuarded(leaf.path))),
    ({ path, from }) => OLD_DEFAULTS.test(path) && from !== undefined,
    // Something that stays names the variable or the volume.
    ({ path, to }) =>
      /\.env(\[|$)/.test(path) && [to].flat().every((item) => text.includes(`$(${item?.name})`)),
    ({ path, to }) => /\.volumes(\[|$)/.test(path) && to && [to].flat().every(isMounted),
    // The apply that empties a declared map drops it. In a custom resource it would leave a null, which is refused.
    ({ path, to }) =>
      to === undefined
        ? declaredEmpty.includes(path)
        : kind === 'Machine' && [...declaredEmpty, ...others].includes(parentOf(path)),
    // A client-side apply cannot drop an account, since the server restores it from its second name.
    ({ path }) =>
      /serviceAccount(Name)?$/.test(path) &&
      (JSON.stringify(last).includes('"serviceAccount') ||
        others.some((each) => each.includes('serviceAccount'))),
  ];
  return (change) => reasons.some((reason) => reason(change));
}
