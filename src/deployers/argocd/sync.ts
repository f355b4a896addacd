import type { Skip } from '../../compare/index.js';
import { getField, getIn, isObject, listAt, textAt, type Json } from '../../model/json/value.js';
import { contextWords } from '../../model/object/names.js';
import type { KubeObject } from '../../model/object/object.js';
import { shellCommand } from '../../model/text/shell.js';
import type { AppName } from '../apps/app.js';

// When, and whether, an Application next applies an object.

/** As Go reads a boolean. */
const TRUE = /^(1|t|T|true|True|TRUE)$/;

export function skipsReconcile(object: Json): boolean {
  return TRUE.test(textAt(object, 'metadata', 'annotations', 'argocd.argoproj.io/skip-reconcile') ?? '');
}

export function hasFailed(application: KubeObject): boolean {
  return ['Failed', 'Error'].includes(textAt(application, 'status', 'operationState', 'phase') ?? '');
}

export function isAutomated(application: KubeObject): boolean {
  const automated = getIn(application, 'spec', 'syncPolicy', 'automated');
  return isObject(automated) && getField(automated, 'enabled') !== false;
}

/** Whether it syncs as soon as an object differs from Git. */
export function selfHeals(application: KubeObject, { isPaused }: { isPaused?: boolean }): boolean {
  const isHeldUp = isPaused === true || skipsReconcile(application) || hasFailed(application);
  const isOn = getIn(application, 'spec', 'syncPolicy', 'automated', 'selfHeal') === true;
  return isOn && isAutomated(application) && !isHeldUp;
}

export function nextSync(application: KubeObject, { isPaused }: { isPaused?: boolean }): string {
  if (skipsReconcile(application)) return 'once its skip-reconcile annotation is removed and it syncs';
  if (isPaused) return "once its cluster's skip-reconcile annotation is removed and it syncs";
  if (!isAutomated(application)) return 'at its next manual sync';
  if (hasFailed(application))
    return 'at its next commit or manual sync (its last sync failed, and is not retried)';
  return selfHeals(application, { isPaused })
    ? 'in about 3m, by self-heal'
    : 'at its next commit or manual sync (self-heal is off)';
}

export function hookOf(title: string): Skip {
  return {
    reason: 'unmanaged',
    hint: `It is a hook of ${title}, which is not kept in line with Git, so nothing would be pruned from it.`,
  };
}

/** `resource` is the object's item in `status.resources`. */
export function whyNotApplied(title: string, resource: Json | undefined): Skip | undefined {
  if (getField(resource, 'hook') === true) return hookOf(title);
  if (getField(resource, 'requiresPruning') !== true) return undefined;
  return {
    reason: 'unmanaged',
    hint: `${title} no longer has the object. It is not in Git: add it or delete it.`,
    leftBehind: true,
  };
}

/** Options given to `argocd app sync` replace the Application's own, and it has no flag for most. This starts the same operation. */
export function syncWith(
  { name, namespace }: AppName,
  syncOptions: string[],
  { hub }: { hub?: string },
): string {
  const patch = JSON.stringify({ operation: { sync: { syncOptions } } });
  const application = ['applications.argoproj.io', name, '-n', namespace];
  return shellCommand([
    'kubectl',
    'patch',
    ...application,
    '--type',
    'merge',
    '-p',
    patch,
    ...contextWords(hub),
  ]);
}

export const SYNC_OPTIONS = 'argocd.argoproj.io/sync-options';

export function syncOptions({ metadata }: KubeObject): string[] {
  return metadata.annotations?.[SYNC_OPTIONS]?.split(',').map((option) => option.trim()) ?? [];
}

/** Whether Argo CD has compared the Application with its source, and its last sync has ended well. */
export function hasSettled(application: KubeObject): boolean {
  const status = getField(application, 'status');
  const hasError = listAt(status, 'conditions').some((each) => textAt(each, 'type')?.endsWith('Error'));
  return (
    (getField(status, 'resources') ?? getField(status, 'sync')) !== undefined &&
    textAt(status, 'sync', 'status') !== 'Unknown' &&
    (textAt(status, 'operationState', 'phase') ?? 'Succeeded') === 'Succeeded' &&
    !application.operation &&
    !hasError
  );
}

const HOOK_MARKS = ['argocd.argoproj.io/hook', 'helm.sh/hook'];

export const hasHookMark = ({ metadata }: KubeObject): boolean =>
  HOOK_MARKS.some((key) => metadata.annotations?.[key] !== undefined);
