import { fieldPath, formatPath, keyedItem } from '../../src/model/fieldset/path.js';
import { renderReport } from '../../src/report/formats/render.js';

// Reports to render, built by hand: rendering needs no server.

export const PIPE = { color: false };
export const CSA = 'kubectl-client-side-apply';

export const container = [...fieldPath('spec', 'template', 'spec', 'containers'), keyedItem({ name: 'web' })];
export const oldEnv = [...container, 'f:env', keyedItem({ name: 'OLD' })];

export const change = (elements, values) => ({ path: formatPath(elements), elements, ...values });

export const field = (path, rest = {}) => ({
  path,
  manager: CSA,
  operation: 'Update',
  class: 'leftover',
  action: 'take',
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
  for (const { status } of objects) summary[status] = (summary[status] ?? 0) + 1;
  const empty = { errors: [], warnings: [], journals: [], next: [] };
  return { command: 'migrate', preview: true, contexts: ['prod'], objects, summary, ...empty, ...rest };
}

export async function render(source, format, terminal = PIPE) {
  return [...(await renderReport(source, format, terminal))].join('');
}

const app = {
  kind: 'Kustomization',
  namespace: 'flux-system',
  name: 'shop',
  prune: 'within 10m',
  reconcile: 'flux reconcile kustomization shop -n flux-system',
};

const lastApplied = fieldPath('metadata', 'annotations', 'kubectl.kubernetes.io/last-applied-configuration');
const bookkeeping = change(lastApplied, { from: '{"was":"applied"}', bookkeeping: true });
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
    field(formatPath([...container, 'f:imagePullPolicy'])),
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
    relabels: [{ manager: text, from: text, to: text, removed: true }],
    fields: [
      field(text, { manager: text, heldBy: text }),
      field(text, { manager: text }),
      field(text, { manager: text, action: 'keep' }),
      field(text, { manager: text, class: 'blocked', action: 'leave', takeWith: text }),
    ],
    forecast: forecast([change(fieldPath('data', text), { from: { [text]: [text] } })], { rollout: true }),
  });
  const stopped = (status) => ({ ...hostile, status, reason: text, hint: text });
  return report([hostile, { ...hostile, forecast: forecast([]) }, stopped('skipped'), stopped('failed')], {
    contexts: [text, 'other'],
    errors: [{ context: text, resource: text, message: text }],
    warnings: [`${text}.`],
    journals: [text],
    next: [{ purpose: text, command: text }],
  });
}
