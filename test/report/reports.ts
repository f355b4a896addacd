import { fieldPath, formatPath, keyedItem } from '../../src/model/fieldset/path.js';
import { renderReport } from '../../src/report/formats/render.js';

// Reports to render, built by hand: rendering needs no server.

export const PIPE = { color: false };
export const CSA = 'kubectl-client-side-apply';

export const container = [...fieldPath('spec', 'template', 'spec', 'containers'), keyedItem({ name: 'web' })];
export const oldEnv = [...container, 'f:env', keyedItem({ name: 'OLD' })];

export const change = (elements, values) => ({
  path: formatPath(elements),
  elements,
  risk: 'config',
  ...values,
});

export const field = (path, rest = {}) => ({
  path,
  manager: CSA,
  operation: 'Update',
  class: 'leftover',
  action: 'take',
  ...(!['shared', 'blocked'].includes(rest.class) && { risk: 'config' }),
  ...rest,
});

export const object = (name, rest = {}) => ({
  context: 'prod',
  apiVersion: 'v1',
  kind: 'ConfigMap',
  namespace: 'shop',
  name,
  target: 'kustomize-controller',
  status: 'fixable',
  staleManagers: [CSA],
  fields: [field('.data.a', { class: 'shared' })],
  ...rest,
});

export const forecast = (changes, rest = {}) => ({ checked: 'server', rollout: false, changes, ...rest });

export function report(objects, rest = {}) {
  const summary = {
    scanned: objects.length,
    clean: 0,
    fixable: 0,
    review: 0,
    migrated: 0,
    skipped: 0,
    failed: 0,
  };
  const skipped = {};
  for (const { status, reason } of objects) {
    summary[status] = (summary[status] ?? 0) + 1;
    if (status === 'skipped') skipped[reason] = (skipped[reason] ?? 0) + 1;
  }
  const empty = { errors: [], failing: [], expired: [], warnings: [], journals: [], next: [] };
  return {
    command: 'migrate',
    preview: true,
    contexts: ['prod'],
    objects,
    summary,
    skipped,
    ...empty,
    ...rest,
  };
}

export async function render(source, format, terminal = PIPE, view = {}) {
  return [...(await renderReport(source, format, terminal, view))].join('');
}

export const app = {
  kind: 'Kustomization',
  namespace: 'flux-system',
  name: 'shop',
  prune: 'within 10m',
  reconcile: 'flux reconcile kustomization shop -n flux-system',
};

export const lastApplied = fieldPath(
  'metadata',
  'annotations',
  'kubectl.kubernetes.io/last-applied-configuration',
);
const bookkeeping = change(lastApplied, { from: '(omitted)', bookkeeping: true });
const legacy = change(fieldPath('data', 'legacy'), { from: 'on' });
const unmanaged = {
  target: undefined,
  status: 'skipped',
  reason: 'unmanaged',
  hint: 'Pass --to and --source.',
  fields: [],
};

export const web = object('web', {
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  app,
  fields: [
    field(formatPath([...container, 'f:image']), { class: 'shared' }),
    field(formatPath(oldEnv)),
    field(formatPath([...container, 'f:imagePullPolicy']), { default: true }),
    field(bookkeeping.path, { bookkeeping: true }),
    field('.metadata.labels.team', { heldBy: 'labeller' }),
    field('.spec.replicas', { action: 'keep', rule: 'replicas' }),
  ],
  forecast: forecast(
    [
      bookkeeping,
      change(oldEnv, { from: { name: 'OLD', value: '1' } }),
      change([...container, 'f:imagePullPolicy'], { from: 'Always', to: 'IfNotPresent' }),
    ],
    { rollout: true },
  ),
});

/** A dry run with one of everything. */
export const preview = report(
  [
    object('banner', {
      app,
      forecast: forecast([bookkeeping]),
      warnings: ['helm uninstall still deletes it.'],
    }),
    object('flags', { app, fields: [field(legacy.path)], forecast: forecast([legacy]) }),
    object('flags-eu', {
      fields: [field(legacy.path)],
      forecast: forecast([legacy], { checked: 'local' }),
      relabels: [{ manager: 'operator', from: 'v1beta1', to: 'v1', removed: true }],
      warnings: ['helm uninstall still deletes it.'],
    }),
    object('later', {
      deferred: 'limit',
      forecast: forecast([change(fieldPath('data', 'postponed'), { from: 'x' })]),
    }),
    object('notes', unmanaged),
    object('scratch', unmanaged),
    object('stuck', {
      status: 'failed',
      reason: 'The webhook policy.example.com is down.',
      hint: 'Try again later.',
    }),
    object('tuned', {
      status: 'review',
      staleManagers: ['kubectl-edit'],
      fields: [
        field('.data.debug', { manager: 'kubectl-edit', class: 'edit', action: 'leave' }),
        field('.data.tag', { manager: 'ci', class: 'blocked', action: 'leave', takeWith: '--from ci' }),
      ],
    }),
    web,
  ],
  {
    errors: [{ context: 'prod', resource: 'widgets.example.com', message: 'the server answered 503' }],
    warnings: ['Argo CD Applications could not be read.'],
    next: [{ purpose: 'Migrate them', command: 'fieldmend migrate -A' }],
  },
);

export const scan = report(
  preview.objects
    .filter(({ status }) => status !== 'failed')
    .map((listed) => ({ ...listed, forecast: undefined, deferred: undefined })),
  { command: 'scan', errors: preview.errors, warnings: preview.warnings, next: preview.next },
);

const blocker = {
  path: '.spec.replicas',
  manager: 'kubectl',
  subresource: 'scale',
  since: '2026-03-02T09:14:00Z',
  live: 5,
  wanted: 2,
};
const released = {
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  target: 'helm',
  basis: 'release',
  status: 'review',
  staleManagers: [],
  fields: [],
};
export const failing = {
  context: 'prod',
  kind: 'Kustomization',
  namespace: 'flux-system',
  name: 'mail',
  message: 'Service/mail/smtp dry-run failed',
  check: 'fieldmend check - --app kustomization/flux-system/mail',
};

/** A check with each verdict that fails. */
export const check = report(
  [
    object('api', {
      ...released,
      hint: 'Correct the manifest.',
      apply: { verdict: 'refused', blockers: [], message: 'spec.replicas: Invalid value: -1' },
    }),
    object('cart', {
      ...released,
      apply: {
        verdict: 'stuck',
        blockers: [{ path: '.spec.paused', manager: CSA, live: true }],
        held: [{ path: '.spec.replicas', rule: 'replicas' }],
      },
    }),
    object('web', {
      ...released,
      apply: { verdict: 'conflict', blockers: [blocker] },
      remedy: {
        args: ['migrate', 'deployment.apps/web', '--unblock'],
        command: 'fieldmend migrate deployment.apps/web --unblock',
        notes: ['--take overrides the guard "replicas".'],
      },
    }),
  ],
  {
    command: 'check',
    verdicts: { passes: 0, new: 0, conflict: 1, refused: 1, stuck: 1 },
    failing: [failing],
  },
);

/** A dry run in which every string that comes from a cluster is `text`. */
export function reportOf(text) {
  const hostile = object(text, {
    context: text,
    kind: text,
    namespace: text,
    target: text,
    staleManagers: [text],
    app: { kind: text, namespace: text, name: text, prune: text, reconcile: text },
    warnings: [text],
    apply: {
      verdict: 'refused',
      message: text,
      blockers: [{ path: text, manager: text, since: text, live: text }],
    },
    differences: ['extra', 'changed'].map((kind) => ({
      ...{ path: text, elements: fieldPath('data', text), kind, risk: 'config', attention: true },
      ...{ by: 'unknown', manager: text, subresource: text, since: text },
      ...{ live: `${text}\n${text}`, wanted: kind === 'changed' ? text : undefined },
    })),
    remedy: { args: [text], command: text, notes: [text] },
    relabels: [{ manager: text, from: text, to: text, removed: true }],
    fields: [
      field(text, { manager: text, heldBy: text }),
      field(text, { manager: text }),
      field(text, { manager: text, action: 'keep', reason: text }),
      field(text, { manager: text, class: 'blocked', action: 'leave', takeWith: text }),
    ],
    forecast: forecast([change(fieldPath('data', text), { from: { [text]: [text] } })], {
      rollout: true,
      byController: [change(fieldPath(text), { from: text, keepWith: text })],
    }),
  });
  const stopped = (status) => ({ ...hostile, status, reason: text, hint: text });
  return report(
    [
      hostile,
      { ...hostile, forecast: forecast([]) },
      stopped('skipped'),
      stopped('failed'),
      stopped('different'),
    ],
    {
      contexts: [text, 'other'],
      errors: [{ context: text, resource: text, message: text }],
      warnings: [`${text}.`],
      journals: [text],
      failing: [{ kind: text, namespace: text, name: text, message: text, check: text }],
      expired: [{ rule: text, until: text, reason: text }],
      next: [{ purpose: text, command: text }],
    },
  );
}
