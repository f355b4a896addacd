// What manager names mean. Names match exactly: `kubectl-kots` is an installer, not kubectl.

export interface Controller {
  /** The labels and annotations that it adds to what it applies, and that rendered manifests lack. */
  marks: RegExp;
  /** It takes `kubectl*` and `before-first-apply` entries by itself, unguarded. */
  takesKubectl?: true;
  /** A target only where no other controller is. */
  lastResort?: true;
}

/** Those that can be a target, by the name on their Apply entry. */
export const CONTROLLERS: ReadonlyMap<string, Controller> = new Map<string, Controller>([
  ['kustomize-controller', { marks: /^kustomize\.toolkit\.fluxcd\.io\/name(space)?$/, takesKubectl: true }],
  [
    'helm-controller',
    {
      marks: /^(helm\.toolkit\.fluxcd\.io\/name(space)?$|meta\.helm\.sh\/|app\.kubernetes\.io\/managed-by$)/,
    },
  ],
  [
    'flux-operator',
    {
      marks: /^((resourceset\.)?fluxcd\.controlplane\.io\/name(space)?|app\.kubernetes\.io\/managed-by)$/,
      takesKubectl: true,
    },
  ],
  ['argocd-controller', { marks: /^argocd\.argoproj\.io\/(tracking|installation)-id$/ }],
  [
    'configsync.gke.io',
    {
      marks: /^((configsync|configmanagement)\.gke\.io\/|config\.k8s\.io\/|app\.kubernetes\.io\/managed-by$)/,
    },
  ],
  [
    'fleetagent',
    { marks: /^(objectset\.rio\.cattle\.io\/|meta\.helm\.sh\/|app\.kubernetes\.io\/managed-by$)/ },
  ],
  ['helm', { marks: /^(meta\.helm\.sh\/|app\.kubernetes\.io\/managed-by$)/, lastResort: true }],
]);

const ARGO_SETTING =
  "add ServerSideApply=true to the Argo CD Application's spec.syncPolicy.syncOptions and sync";

/** Deployers whose Update entry means that they work client-side, with what turns server-side apply on. */
export const CLIENT_SIDE_DEPLOYERS: ReadonlyMap<string, string> = new Map([
  ['argocd-controller', ARGO_SETTING],
  ['argocd-application-controller', ARGO_SETTING],
  [
    'helm-controller',
    'set spec.upgrade.serverSideApply: enabled in the HelmRelease (helm-controller 1.5 or later) and upgrade',
  ],
  ['fleetagent', 'upgrade to Fleet 0.15 or later, which applies server-side, and redeploy'],
  [
    'helm',
    'upgrade the release with Helm 4 and --server-side=true (by default a Helm 3 release stays client-side)',
  ],
]);

/** A controller's Update entry on one of its own kinds is its live work, never its past. */
export const OWN_KINDS: ReadonlyMap<string, RegExp> = new Map([
  ['argocd', /^argoproj\.io\/Application$/],
  ['argocd-application-controller', /^argoproj\.io\/Application$/],
  ['argocd-controller', /^argoproj\.io\/Application$/],
  ['configsync.gke.io', /^(configsync\.gke\.io|kpt\.dev)\//],
  ['fleetagent', /^fleet\.cattle\.io\//],
  ['flux-operator', /^fluxcd\.controlplane\.io\//],
  ['helm-controller', /^(helm\.toolkit\.fluxcd\.io\/|source\.toolkit\.fluxcd\.io\/HelmChart$)/],
  ['kustomize-controller', /^kustomize\.toolkit\.fluxcd\.io\//],
]);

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

/** Whether `target` will take this manager's fields at its next reconcile, with no guards. */
export function takesByItself(target: string | undefined, manager: string): boolean {
  const takesKubectl = CONTROLLERS.get(target ?? '')?.takesKubectl ?? false;
  return takesKubectl && (manager.startsWith('kubectl') || manager === 'before-first-apply');
}
