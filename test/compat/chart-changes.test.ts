// What a chart changes by itself, such as values that it draws anew on each render, held against the real Helm.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { configMap, deployment } from '../support/objects.js';
import { nextSecond } from '../support/processes.js';
import { freshPlace } from './deploys.js';
import { startWorkbench } from './workbench.js';

const RANDOM = 'x{{ randAlpha 12 }}';

let bench;

beforeAll(async () => {
  bench = await startWorkbench();
});

afterAll(() => bench?.stop());

const settings = (data) => configMap(undefined, 'settings', data);

/** Each difference's path, and what is said of it. */
const differencesIn = ({ objects }) =>
  Object.fromEntries(
    objects
      .flatMap(({ differences = [] }) => differences)
      .map(({ path, volatile, attention }) => [
        path,
        [volatile && 'volatile', attention && 'attention'].filter(Boolean).join(),
      ]),
  );

describe.concurrent.each(['helm3', 'helm4'])('%s', (helm) => {
  const upgrade = `${helm} upgrade -i web web`;

  test('a random value and the time are no drift, and check says which pods restart for them', async () => {
    const { chart, deploy, fieldmend, placed } = await freshPlace(bench);
    const web = deployment(undefined, 'web', { container: { env: [{ name: 'SALT', value: RANDOM }] } });
    chart('web', [web, settings({ at: 't{{ now | unixEpoch }}', salt: RANDOM })]);
    await deploy(upgrade);
    await nextSecond();

    const diff = await fieldmend('diff --all', upgrade);
    expect([diff.code, Object.values(differencesIn(diff))]).toEqual([0, Array(3).fill('volatile')]);
    const check = await fieldmend('check', upgrade);
    const rollouts = Object.fromEntries(
      check.objects.map(({ name, apply }) => [name, apply.volatile.rollout]),
    );
    expect([check.code, rollouts]).toEqual([0, { web: true, settings: false }]);

    await deploy(upgrade);
    expect((await bench.api.get(placed(web))).metadata.generation).toBe(2);
  });

  test('a checksum is no drift if the install drew it, and is if its template has changed', async () => {
    const { chart, write, deploy, fieldmend } = await freshPlace(bench);
    const checksumOf = (name) => `{{ include (print $.Template.BasePath \`/${name}.yaml\`) . | sha256sum }}`;
    const kept =
      '{{ dig `data` `salt` (print `x` (randAlpha 12)) (lookup `v1` `ConfigMap` .Release.Namespace `drawn`) }}';
    const plain = (level) => ({ 'web/templates/plain.yaml': [configMap(undefined, 'plain', { level })] });
    chart('web', [settings({ drawn: checksumOf('drawn'), plain: checksumOf('plain') })]);
    write({ 'web/templates/drawn.yaml': [configMap(undefined, 'drawn', { salt: kept })], ...plain('info') });
    await deploy(upgrade);
    write(plain('debug'));

    expect(differencesIn(await fieldmend('diff', upgrade))).toEqual({
      '.data.drawn': 'volatile',
      '.data.plain': 'attention',
      '.data.level': 'attention',
    });
  });

  test('a hand edit of such a value, and a real change beside one, still need attention', async () => {
    const { chart, deploy, fieldmend, placed } = await freshPlace(bench);
    const data = (level) => ({ salt: RANDOM, file: `level=${level}\nsalt=${RANDOM}`, same: `a\n${RANDOM}` });
    chart('web', [settings(data('info'))]);
    await deploy(upgrade);
    await bench.api.patch('kubectl-edit', placed(settings()), { data: { salt: 'mine' } });
    chart('web', [settings(data('debug'))]);

    expect(differencesIn(await fieldmend('diff', upgrade))).toEqual({
      '.data.salt': 'attention',
      '.data.file': 'attention',
      '.data.same': 'volatile',
    });
  });
});

test("at the switch to Helm 4, what the chart drops is the chart's own change, unless another manager owns it too", async () => {
  const { chart, deploy, fieldmend, placed } = await freshPlace(bench);
  chart('web', [settings({ a: '1', dropped: '1', shared: '1' })]);
  await deploy('helm3 install web web');
  await nextSecond();
  await bench.api.apply('k9s', placed(settings({ shared: '1' })));
  chart('web', [settings({ a: '1' })]);
  const upgrade = 'helm4 upgrade web web --server-side=true';

  const [{ differences }] = (await fieldmend('diff', upgrade)).objects;
  expect(differences).toMatchObject([
    { path: '.data.dropped', by: 'deployer', nextApply: 'resets' },
    { path: '.data.shared', by: 'person', nextApply: 'stays' },
  ]);
  const [{ forecast }] = (await fieldmend('fix --take-edits --dry-run', upgrade)).objects;
  expect(forecast.changes.map(({ path, byManifest = false }) => [path, byManifest])).toEqual([
    ['.data.dropped', true],
    ['.data.shared', false],
  ]);
  await deploy(upgrade);
  expect((await bench.api.get(placed(settings()))).data).toEqual({ a: '1', shared: '1' });
});
