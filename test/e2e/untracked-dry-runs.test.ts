import pMap from 'p-map';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { connect } from '../support/api.js';
import { startControlPlane } from '../support/control-plane.js';
import { waitFor } from '../support/processes.js';
import { deployment, deployTwice, exited, FLUX, staleShop } from './stale-shop.js';

const NAMES = Array.from({ length: 110 }, (_, index) => `app-${index}`);
const ADMISSION = 'admissionregistration.k8s.io';

// Another test's webhook would count here too, whichever namespace it selects.
let server, api;
beforeAll(async () => {
  server = await startControlPlane();
  api = connect(server);
});
afterAll(async () => {
  api?.close();
  await server?.stop();
});

const untracked = ({ requests }) => requests.filter(({ body }) => body.includes('"value":[{}]'));
const preview = (shop) => shop.run('migrate', 'cm,deploy', '-n', shop.namespace, '--dry-run', '-o', 'json');
const fatesOfOld = ({ json }) =>
  json.objects.map(({ fields }) => fields.find(({ path }) => path === '.data.old').rule);

it('a long run forecasts the same without entries, unless it may not see which hooks there are', async () => {
  const shop = await staleShop({ server, api }, NAMES);
  await pMap(['web', 'worker'], (name) => {
    const old = deployment(shop.namespace, name, ['KEPT', 'OLD']);
    old.spec.template.spec.containers[0].imagePullPolicy = 'Always';
    return deployTwice(api, old, deployment(shop.namespace, name, ['KEPT']));
  });
  const rules = [{ apiGroups: ['example.com'], apiVersions: ['*'], resources: ['*/*'], operations: ['*'] }];
  const forbidden = await shop.proxy(({ path }, { fail }) => {
    if (path.startsWith(`/apis/${ADMISSION}/`)) return fail(403, 'forbidden');
  });
  const tracked = await preview(shop);
  exited(0, tracked);
  expect(untracked(forbidden)).toEqual([]);

  const elsewhere = await api.create('test-setup', {
    apiVersion: `${ADMISSION}/v1`,
    kind: 'ValidatingWebhookConfiguration',
    metadata: { name: 'elsewhere' },
    webhooks: [
      {
        name: 'elsewhere.example.com',
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
        clientConfig: { url: server.url },
        rules,
      },
    ],
  });
  onTestFinished(() => api.delete(elsewhere));
  const proxy = await shop.proxy();
  expect((await preview(shop)).json.objects).toEqual(tracked.json.objects);
  expect(untracked(proxy).map(({ path }) => path.split('/').at(-1))).toContain('worker');

  expect((await shop.migrate()).json.summary).toMatchObject({ migrated: NAMES.length, failed: 0 });
  expect(untracked(proxy).filter(({ dryRun }) => !dryRun)).toEqual([]);
  expect((await shop.reconcile('app-99')).data).toEqual({ current: '1' });
});

it("a webhook that judges only the controller's objects is heard on every one", async () => {
  const shop = await staleShop({ server, api }, NAMES);
  const webhook = await shop.webhook({
    review({ object: { metadata, data } }) {
      const isJudged = metadata.managedFields?.some(({ manager }) => manager === FLUX);
      if (isJudged && !data?.old) return { deny: 'old must stay' };
    },
  });
  const result = await preview(shop).finally(webhook.stop);
  expect(fatesOfOld(result)).toEqual(NAMES.map(() => 'rejected'));
});

it('and so is such a policy', async () => {
  const shop = await staleShop({ server, api }, NAMES);
  const hook = (kind, spec) =>
    api.create('test-setup', { apiVersion: `${ADMISSION}/v1`, kind, metadata: { name: 'old' }, spec });
  const policy = await hook('ValidatingAdmissionPolicy', {
    matchConstraints: {
      resourceRules: [
        { apiGroups: [''], apiVersions: ['v1'], resources: ['configmaps'], operations: ['UPDATE'] },
      ],
    },
    validations: [{ expression: "!has(object.metadata.managedFields) || 'old' in object.data" }],
  });
  onTestFinished(() => api.delete(policy));
  await hook('ValidatingAdmissionPolicyBinding', { policyName: 'old', validationActions: ['Deny'] });
  await waitFor('the policy to be in force', () =>
    api.patch('operator', shop.inGit('app-0'), { data: { old: null } }, { dryRun: true }).then(
      () => false,
      () => true,
    ),
  );
  expect(fatesOfOld(await preview(shop))).toEqual(NAMES.map(() => 'rejected'));
});
