// What manager names mean. Names match exactly, apart from `*`: `kubectl-kots` is an installer, not kubectl.

/** Programs that deploy whole objects. Beside another deployer they are former ones. */
export const OLD_DEPLOYERS = [
  'argocd',
  'argocd-application-controller',
  'before-first-apply',
  'helm',
  'kubectl',
  'kubectl-client-side-apply',
  'kubectl-create',
  'kubectl-last-applied',
  'kubectl-replace',
];

/** Programs with which people edit by hand. */
export const HAND_EDITORS = [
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
export const REPLACERS = ['kapp'];

export const CONSOLES = ['Headlamp', 'lfk:*'];

export const RESTORES = ['velero-server'];

/** Flux's documented name for an edit that must stay. */
export const DELIBERATE_EDITOR = 'flux-client-side-apply';

/** Their fields are no drift. */
export const CONTROLLERS = [
  // Kubernetes
  'cloud-controller-manager',
  'clusterrole-aggregation-controller',
  'csi-attacher',
  'csi-provisioner',
  'csi-resizer',
  'k3s',
  'kube-apiserver',
  'kube-controller-manager',
  'kube-scheduler',
  'kubelet',
  // Add-ons
  'admissionsenforcer',
  'cainjector',
  'cert-manager-*',
  'deploy@*',
  'keda',
  'kube-webhook-certgen',
  'pilot-discovery',
  'Reloader',
  'rollouts-controller',
  DELIBERATE_EDITOR,
];

/** On the `scale` subresource, this is `kubectl scale`. */
export const SCALER = 'kubectl';
