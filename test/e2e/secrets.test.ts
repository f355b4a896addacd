import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { FORMATS } from '../../src/report/formats/formats.js';
import { base64 } from '../support/certificates.js';
import { runCommand } from '../support/in-process.js';
import { tempDir } from '../support/processes.js';
import { runCli } from '../support/run-cli.js';
import { api, server } from '../support/shared-server.js';
import { KEYS, openTerminal } from '../support/terminal.js';
import { deployTwice, FLUX, KUBECTL, staleShop } from './stale-shop.js';

const MARKER = 'canary-7f3a9c1e5b2d';

/** In base64 at each of the three offsets, less the ends, which depend on what surrounds it. */
const encodings = (text) => ['', 'x', 'xx'].map((padding) => base64(padding + text).slice(4, -4));
const SPELLINGS = [MARKER, ...encodings(MARKER), ...encodings(MARKER).flatMap(encodings)];
const leaks = (text) => SPELLINGS.filter((spelling) => text.includes(spelling));

it("shows and stores a Secret's values nowhere", async () => {
  const shop = await staleShop({ server, api }, []);
  const { namespace } = shop;
  const secret = (name, values, annotations?) => ({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name, namespace, annotations },
    ...values,
  });
  const encoded = (...keys) => ({
    data: Object.fromEntries(keys.map((key) => [key, base64(`${MARKER}-${key}`)])),
  });
  const plain = (...keys) => ({
    stringData: Object.fromEntries(keys.map((key) => [key, `${MARKER}-${key}`])),
  });

  const inGit = [secret('encoded', encoded('current')), secret('plain', plain('current'))];
  await deployTwice(api, secret('encoded', encoded('current', 'old'), { copy: MARKER }), inGit[0]);
  await deployTwice(api, secret('plain', plain('current', 'old')), inGit[1]);
  for (const name of ['guarded', 'frozen', 'orphaned'])
    await deployTwice(api, secret(name, encoded('current', 'old')), secret(name, encoded('current')));
  await api.forget(KUBECTL, secret('orphaned', {}));
  await api.clientSideApply(KUBECTL, secret('sourced', encoded('current', 'old')));
  const sourced = secret(
    'sourced',
    { ...encoded('added'), stringData: { current: `${MARKER}-new` } },
    { copy: MARKER },
  );
  const source = shop.file('source.json', sourced);
  const broken = shop.file(
    'broken.yaml',
    `kind: Secret\napiVersion: v1\nstringData:\n  key: "${MARKER}\n metadata: [`,
  );
  const stored = await api.list(sourced);
  const dump = shop.file('dump.json', {
    apiVersion: 'v1',
    kind: 'List',
    items: stored.map((item) => ({ ...sourced, stringData: undefined, ...item })),
  });
  expect(leaks(JSON.stringify(stored))).not.toEqual([]);

  const webhook = await shop.webhook({
    review: ({ name, object, oldObject }) =>
      name === 'frozen' || (name === 'guarded' && !object.data.old)
        ? { deny: `${MARKER} ${JSON.stringify(oldObject)}` }
        : undefined,
  });

  const home = tempDir('home');
  const options = { home, kubeconfig: server.kubeconfig };
  const debugging = (args) => runCli(args, { ...options, env: { DEBUG: '*' } });
  const inProcess = (args) => runCommand(args, options);
  async function check(args, codes, expected = 'encoded', run = debugging) {
    const result = await run(args);
    const command = args.join(' ');
    expect(codes, `${command}\n${result.stdout}${result.stderr.slice(-2000)}`).toContain(result.code);
    expect(result.stdout + result.stderr, command).toContain(expected);
    expect(leaks(result.stdout + result.stderr), command).toEqual([]);
  }
  // Only a process of its own prints debugging output, and that is the same in any format.
  async function inEach([first, ...others], args, codes) {
    await check([...args, '-o', first], codes);
    for (const format of others)
      await check([...args, '-o', format], codes, format === 'patch' ? '' : undefined, inProcess);
  }

  const scope = ['secrets', '-n', namespace];
  const policy = ['--to', FLUX, '--unprotect', 'secret-data', '--orphans'];
  const migrate = ['migrate', ...scope, ...policy, '--source', source];
  // A forecast holds all that the other reports do, and values besides.
  await inEach(FORMATS, [...migrate, '--dry-run', '--all'], [3]);
  await inEach(['wide', 'json', 'html'], ['scan', ...scope], [0]);
  await inEach(['json'], ['scan', '-f', dump], [0]);
  await inEach(['text', 'json'], ['explain', 'secret/encoded', '-n', namespace], [0]);
  await check(['explain', 'secret/encoded', '.data.old', '-f', dump], [0]);
  await check(['migrate', ...scope, '--source', broken, '--dry-run'], [2], 'broken.yaml');

  await check([...migrate, '--out', 'plan.json'], [3], 'withheld');
  await check(['migrate', '--plan', 'plan.json', '--yes'], [0], 'redacted');
  await check([...migrate, '--yes', '-o', 'json'], [3], 'frozen');
  for (const manifest of [...inGit, sourced])
    expect((await api.apply(FLUX, manifest)).data.old).toBeUndefined();
  await api.patch('operator', inGit[0], encoded('old'));
  await inEach(['wide', 'json'], ['verify'], [1]);
  await inEach(['wide', 'json'], ['undo', '--restore-values', '--dry-run'], [3]);
  await check(['undo', '--restore-values', '--yes'], [3], 'never recorded');

  expect(webhook.requests.map(({ name }) => name)).toEqual(expect.arrayContaining(['frozen', 'guarded']));
  const files = readdirSync(home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect(files.filter(({ name }) => /plan\.json$|\.jsonl$/.test(name))).toHaveLength(3);
  for (const { parentPath, name } of files)
    expect(leaks(readFileSync(join(parentPath, name), 'utf8')), name).toEqual([]);
});

it("shows a Secret's values nowhere in fix, even those chosen for pruning", async () => {
  const namespace = await api.freshNamespace('secrets');
  const git = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'login', namespace }, type: 'Opaque' };
  await deployTwice(api, { ...git, stringData: { old: MARKER } }, git);

  const terminal = openTerminal(['fix', 'secrets', '-n', namespace], { kubeconfig: server.kubeconfig });
  await terminal.until('(1/1)');
  terminal.type('e', KEYS.enter);
  await terminal.until('navigate');
  terminal.type(KEYS.space, KEYS.enter);
  await terminal.until(`Secret ${namespace}/login`);
  expect(await terminal.until('(1/1)')).toContain('redacted');
  terminal.type('y', KEYS.enter);

  const { code, raw } = await terminal.ended();
  expect({ code, leaks: leaks(raw) }).toEqual({ code: 0, leaks: [] });
  expect((await api.apply(FLUX, git)).data).toBeUndefined();
});
