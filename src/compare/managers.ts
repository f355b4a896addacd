// What manager names mean. Names match exactly, apart from `*`: `kubectl-kots` is an installer, not kubectl.
import { memoized } from '../model/memo.js';
import { matchesGlob } from '../model/text/glob.js';

/** Who wrote a field. */
export type By =
  'deployer' | 'former-deployer' | 'person' | 'restore' | 'nobody' | 'unknown' | 'controller' | 'kept';

/** Who is behind a manager. */
export interface Finding {
  by: By;
  /**
   * How `by` is known:
   * - `name`: from the manager's name, and for a deployer's name from when and what it wrote;
   * - `inference`: from weaker signs, which are enough for `fix` and not for `migrate`;
   * - `activity`: it writes a subresource, or is a controller on one of its own kinds;
   * - `config`: the config file says so;
   * - `journal`: an earlier run gave the deployer these fields to delete, and it never will.
   */
  evidence: 'name' | 'inference' | 'activity' | 'config' | 'journal';
}

export const KUBECTL_APPLY = 'kubectl-client-side-apply';

/**
 * The names under which kubectl deploys, and under which people make hotfixes too. Plain `kubectl` is a server-side
 * apply, `kubectl rollout undo`, or any command before version 1.19.
 */
export const KUBECTL_NAMES = [KUBECTL_APPLY, 'kubectl', 'kubectl-create', 'kubectl-replace'];

/** Programs that deploy whole objects. former.ts says when one of them is a former deployer. */
const OLD_DEPLOYERS = [
  ...KUBECTL_NAMES,
  'argocd',
  'argocd-application-controller',
  'before-first-apply',
  'helm',
  'kubectl-last-applied',
];

/** Programs with which people edit by hand. */
const HAND_EDITORS = [
  'argocd-server',
  'k9s',
  'kubectl-annotate',
  'kubectl-autoscale',
  'kubectl-edit',
  'kubectl-expose',
  'kubectl-label',
  'kubectl-patch',
  'kubectl-rollout',
  'kubectl-run',
  'kubectl-set',
  'Mozilla',
  'node-fetch',
];

// `migrate` takes from the next three groups only with `--from`.

/** Programs that replace whole objects, and so matter only as former deployers. */
const REPLACERS = ['kapp'];

const CONSOLES = ['Headlamp', 'lfk:*'];

const RESTORES = ['velero-server'];

/** Flux's documented name for an edit that must stay. */
export const DELIBERATE_EDITOR = 'flux-client-side-apply';

/**
 * Their fields are no drift. A name belongs here only if the program's source sets it, or real entries show it. Names
 * that many programs have, such as the `controller` of AWS's load balancers, are told by what they write, in owners.ts.
 */
const CONTROLLERS = [
  // Kubernetes
  'cloud-controller-manager',
  'clusterrole-aggregation-controller',
  'csi-attacher',
  'csi-provisioner',
  'csi-resizer',
  'kube-apiserver',
  'kube-controller-manager',
  'kube-scheduler',
  'kubelet',
  // EKS, GKE and AKS
  'admissionsenforcer',
  'amazon-vpc-resource-controller-k8s',
  'glbc',
  'GoogleGKEGatewayController',
  // OpenShift
  'cluster-policy-controller',
  'cluster-version-operator',
  'openshift-controller-manager',
  'openshift.io/*',
  'pod-security-admission-label-synchronization-controller',
  'privileged-namespaces-psa-label-syncer',
  'service-ca-operator',
  // k3s. What follows the @ is a node's name.
  'deploy@*',
  'helm-controller@*',
  'k3s',
  'k3s-supervisor@*',
  // Istio and Linkerd
  'istio.io/*',
  'linkerd.io/*',
  'pilot-discovery',
  // Kyverno
  'background-controller',
  'cleanup-controller',
  'kyverno',
  'kyverno-generate',
  'reports-controller',
  // Crossplane
  'apiextensions.crossplane.io/*',
  'crossplane',
  'ops.crossplane.io/*',
  'pkg.crossplane.io/*',
  // Other add-ons
  'cainjector',
  'cert-manager-*',
  'external-secrets',
  'externalsecrets.external-secrets.io/*',
  'karpenter',
  'keda',
  'kube-webhook-certgen',
  'Reloader',
  'rollouts-controller',
  DELIBERATE_EDITOR,
];

/** On the `scale` subresource, this is `kubectl scale`. */
export const SCALER = 'kubectl';

const CATALOGUE: [names: string[], finding: Finding][] = [
  [OLD_DEPLOYERS, { by: 'former-deployer', evidence: 'name' }],
  [HAND_EDITORS, { by: 'person', evidence: 'name' }],
  [CONTROLLERS, { by: 'controller', evidence: 'name' }],
  [REPLACERS, { by: 'former-deployer', evidence: 'inference' }],
  [CONSOLES, { by: 'person', evidence: 'inference' }],
  [RESTORES, { by: 'restore', evidence: 'inference' }],
];

/** What the name alone says of a manager. Null if it says nothing. */
export const catalogued = memoized(
  (manager: string): Finding | null =>
    CATALOGUE.find(([names]) => names.some((name) => matchesGlob(name, manager)))?.[1] ?? null,
);

/** Whether a user's name or glob means the manager. An edit that was marked to stay answers only to its exact name. */
export function namesManager(glob: string, manager: string): boolean {
  return manager === DELIBERATE_EDITOR ? glob === manager : matchesGlob(glob, manager);
}
