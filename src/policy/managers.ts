// What manager names mean. Names match exactly: `kubectl-kots` is an installer, not kubectl.

/** Taken by default. */
export const OLD_DEPLOYERS: ReadonlySet<string> = new Set([
  'argocd',
  'argocd-application-controller',
  'before-first-apply',
  'helm',
  'kubectl',
  'kubectl-client-side-apply',
  'kubectl-create',
  'kubectl-last-applied',
  'kubectl-replace',
]);

/** Their shared fields are taken; the rest only on request. */
export const HAND_EDITORS: ReadonlySet<string> = new Set([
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
]);

/** Flux's documented name for an edit that must stay. */
export const DELIBERATE_EDITOR = 'flux-client-side-apply';

/** On the `scale` subresource, this is `kubectl scale`. */
export const SCALER = 'kubectl';
