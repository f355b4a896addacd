// diff, check, fix and explain say the same of one object, and the real deploy bears them out.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { uniqueName } from '../support/api.js';
import { GADGET_CRD } from '../support/deploys/settings.js';
import { deployment, FLUX } from '../support/objects.js';
import { programs } from './programs.js';
import { freshShop, startWorkbench, writeSource } from './workbench.js';

let bench;

beforeAll(async () => {
  bench = await startWorkbench();
});

afterAll(() => bench?.stop());

const web = (settings?) => deployment(undefined, 'web', settings);

async function shop() {
  const base = await freshShop(bench);

  /** The exit code, and the report of the one object. */
  async function ask(command, ...args) {
    const { code, json } = await base.text(command, '-o', 'json', '--all', ...args);
    return { code, ...json.objects[0] };
  }
  return {
    ...base,
    ask,
    viaKubectl: (words) => ['--', bench.plane.kubectl, ...words],
    viaHelm: async (words) => ['--', await programs.helm4(), ...words],
    patch: (object, manager, patch) =>
      base.kubectl('patch', object, `--field-manager=${manager}`, '-p', JSON.stringify(patch)),
    live: () => base.live(web()),
  };
}

const inPod = (spec) => ({ spec: { template: { spec } } });

/** With no rules, it is never called. */
const webhook = (name, clientConfig = {}) => ({
  apiVersion: 'admissionregistration.k8s.io/v1',
  kind: 'ValidatingWebhookConfiguration',
  metadata: { name },
  webhooks: [
    {
      name: 'a.example.com',
      admissionReviewVersions: ['v1'],
      sideEffects: 'None',
      clientConfig: { url: 'https://127.0.0.1:1/', ...clientConfig },
    },
  ],
});

describe.concurrent('an atomic value', () => {
  test('a key that a person has added to one is theirs, and goes only with --take-edits', async () => {
    const { apply, patch, ask, viaKubectl, live } = await shop();
    const deploy = apply(web({ pod: { nodeSelector: { os: 'linux' } } }));
    await bench.kubectl(deploy);
    await patch('deploy/web', 'kubectl-edit', inPod({ nodeSelector: { pool: 'x' } }));
    const edit = { path: '.spec.template.spec.nodeSelector.pool', by: 'person', manager: 'kubectl-edit' };
    const selector = async () => (await live()).spec.template.spec.nodeSelector;

    expect((await ask('diff', ...viaKubectl(deploy))).differences).toMatchObject([
      { ...edit, atomic: true, nextApply: 'stays' },
    ]);
    expect((await ask('fix', '--yes', '--wait=0', ...viaKubectl(deploy))).fields).toContainEqual(
      expect.objectContaining({ ...edit, class: 'edit' }),
    );
    expect(await selector()).toEqual({ os: 'linux', pool: 'x' });
    await ask('fix', '--yes', '--wait=0', '--take-edits', ...viaKubectl(deploy));
    expect(await selector()).toEqual({ os: 'linux' });
  });

  test('its owner owns each part of it', async () => {
    const { namespace, release, patch, ask, viaHelm } = await shop();
    const deploy = release(webhook(namespace));
    await bench.helm4(deploy);
    const namespaceSelector = { matchExpressions: [{ key: 'control-plane', operator: 'DoesNotExist' }] };
    await patch(`validatingwebhookconfiguration/${namespace}`, 'admissionsenforcer', {
      webhooks: [{ name: 'a.example.com', namespaceSelector }],
    });
    expect(await ask('diff', ...(await viaHelm(deploy)))).toMatchObject({
      code: 0,
      differences: [{ by: 'controller', manager: 'admissionsenforcer' }],
    });
  });
});

describe.concurrent('replicas that kubectl scale leaves with no owner', () => {
  test.each([
    ['need attention', false],
    ['need none where an autoscaler targets the workload', true],
  ])('%s', async (_, isAutoscaled) => {
    const { namespace, apply, kubectl, ask } = await shop();
    await bench.kubectl(apply(web({ replicas: 2 }), '--server-side'));
    if (isAutoscaled) await kubectl('autoscale', 'deploy/web', '--max=3');
    await kubectl('scale', 'deploy/web', '--replicas=0');
    expect(await ask('diff', 'deploy/web', '-n', namespace)).toMatchObject({
      code: isAutoscaled ? 0 : 1,
      differences: [{ path: '.spec.replicas', live: 0, attention: !isAutoscaled }],
    });
  });
});

describe.concurrent('what check calls a conflict needs attention in diff', () => {
  async function expectConflict({ ask, viaHelm }, deploy, field) {
    const { code, differences } = await ask('diff', ...(await viaHelm(deploy)));
    expect(differences).toMatchObject([
      { path: expect.stringContaining(field), nextApply: 'conflicts', attention: true },
    ]);
    expect(code).toBe(1);
    expect((await ask('check', ...(await viaHelm(deploy)))).apply.verdict).toBe('conflict');
    await expect(bench.helm4(deploy)).rejects.toThrow(/conflict/);
  }

  test('although a controller wrote it', async () => {
    const place = await shop();
    const deploy = place.release(webhook(place.namespace, { caBundle: '' }));
    await bench.helm4(deploy);
    const injected = { webhooks: [{ name: 'a.example.com', clientConfig: { caBundle: 'Y2E=' } }] };
    await place.patch(`validatingwebhookconfiguration/${place.namespace}`, 'kube-webhook-certgen', injected);
    await expectConflict(place, deploy, 'caBundle');
  });

  test('although the manifest only spells the value differently', async () => {
    const place = await shop();
    await bench.helm4(place.release(web()));
    await place.patch(
      'deploy/web',
      'kubectl-edit',
      inPod({ containers: [{ name: 'web', resources: { limits: { cpu: '500m' } } }] }),
    );
    await expectConflict(
      place,
      place.release(web({ container: { resources: { limits: { cpu: 0.5 } } } })),
      'cpu',
    );
  });
});

test.concurrent('a port that a client-side patch never adds stays missing', async () => {
  const { namespace, apply, ask } = await shop();
  const ports = ['TCP', 'UDP'].map((protocol) => ({ name: protocol.toLowerCase(), port: 7000, protocol }));
  const service = (count) => ({
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name: 'chat' },
    spec: { ports: ports.slice(0, count) },
  });
  for (const count of [1, 2]) await bench.kubectl(apply(service(count)));
  expect((await ask('diff', 'svc/chat', '-n', namespace)).differences).toMatchObject([
    { kind: 'missing', nextApply: 'stays' },
  ]);
});

test.concurrent('explain does not offer to delete an unowned field that the manifest declares', async () => {
  const { namespace, text, ask } = await shop();
  const manifest = deployment(namespace, 'web', { pod: { hostname: 'wanted' } });
  await bench.api.apply(FLUX, manifest);
  await bench.api.patch('gone', manifest, inPod({ hostname: 'live' }));
  await bench.api.forget('gone', manifest);

  const source = ['-n', namespace, '--source', writeSource(manifest)];
  expect((await ask('diff', 'deploy/web', ...source)).differences).toMatchObject([{ kind: 'changed' }]);
  const { json, stdout } = await text('explain', 'deploy/web', 'hostname', '-o', 'json', ...source);
  expect(json.answer.declared).toBe(true);
  expect(stdout).not.toContain('delete it');
});

test.concurrent('an account that kubectl applied goes under both of its names', async () => {
  const { namespace, apply, release, ask, live } = await shop();
  await bench.kubectl(apply(web({ pod: { serviceAccountName: 'old' } }), '--server-side'));
  await bench.helm3([...release(web()), '--take-ownership']);
  await ask('fix', 'deploy/web', '-n', namespace, '--yes', '--wait=0');
  expect(JSON.stringify((await live()).spec)).not.toContain('serviceAccount');
});

test.concurrent("a controller's CA bundle goes with the conversion webhook that a CRD drops", async () => {
  const { release, ask, viaHelm } = await shop();
  const group = `${uniqueName('dropped')}.example.com`;
  const crd = (conversion?) => ({
    ...GADGET_CRD,
    metadata: { name: `gadgets.${group}` },
    spec: { ...GADGET_CRD.spec, group, conversion },
  });
  const hook = { conversionReviewVersions: ['v1'], clientConfig: { url: 'https://127.0.0.1:1/' } };
  await bench.helm4(release(crd({ strategy: 'Webhook', webhook: hook })));
  await bench.api.patch('cainjector', crd(), {
    spec: { conversion: { webhook: { clientConfig: { caBundle: btoa(bench.plane.ca) } } } },
  });

  const deploy = release(crd());
  const { apply, remedy } = await ask('check', ...(await viaHelm(deploy)));
  expect(apply.verdict).toBe('refused');
  const flags = remedy.flags ?? [];
  expect(flags).not.toContain('--from');

  expect((await ask('fix', '--yes', ...flags, ...(await viaHelm(deploy)))).code).toBe(0);
  await bench.helm4(deploy);
  expect((await bench.api.get(crd())).spec.conversion).toEqual({ strategy: 'None' });
});

test.concurrent('undo puts back the rest where a deploy has ruled out one old value', async () => {
  const { namespace, apply, release, ask, text, live } = await shop();
  const probed = (livenessProbe, settings?) => web({ container: { livenessProbe }, ...settings });
  await bench.kubectl(apply(probed({ httpGet: { port: 80 } }, { minReadySeconds: 5 })));
  await bench.helm3([...release(web()), '--take-ownership']);
  const deploy = release(probed({ tcpSocket: { port: 80 } }));
  await ask('fix', 'deploy/web', '-n', namespace, '--yes', '--wait=0');
  await bench.helm3(deploy);

  const { code, json } = await text('undo', '--restore-values', '--yes', '-o', 'json');
  expect(json.objects[0].notRestored).toMatchObject([{ path: expect.stringContaining('httpGet') }]);
  expect(code).toBe(3);
  expect((await live()).spec.minReadySeconds).toBe(5);
});
