// Runs every command of the tutorial and the troubleshooting page, and holds the pages to what is printed.
// fieldmend and kubectl are real. Deployers are played by their applies; test/compat has the real Helm and Argo CD.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { deployShop, reconcileShop } from '../../scripts/demo/shop.js';
import { adopted, ARGO, deployment, envOf, FLUX, managersOf } from '../support/objects.js';
import { journalsIn } from '../support/journals.js';
import { run, tempDir, waitFor } from '../support/processes.js';
import { inRelease, releaseRecord } from '../support/releases.js';
import { cliEnvironment } from '../support/run-cli.js';
import { reportHealthy } from '../support/sandbox.js';
import { api, fieldmend, server } from '../support/shared-server.js';
import { expectShown, readSections } from '../support/transcripts.js';

/** Types a page's commands, in a namespace of the test's own that stands in for the page's. */
function terminal(namespace, onPage) {
  const home = tempDir('home');
  const env = journalsIn(namespace);
  const asOnPage = (text) => text.replaceAll(namespace, onPage);
  const programs = {
    fieldmend(args) {
      const asks = ['fix', 'undo'].includes(args[0]) && !args.includes('--dry-run');
      return fieldmend(asks ? [...args, '--yes'] : args, { home, env });
    },
    kubectl: (args) =>
      run(server.kubectl, args, { env: cliEnvironment({ kubeconfig: server.kubeconfig, home }) }),
  };
  return {
    asOnPage,
    /** With no namespace, as `helm template` usually leaves it. */
    render(manifest) {
      const metadata = { ...manifest.metadata, namespace: undefined };
      writeFileSync(join(home, 'rendered.yaml'), JSON.stringify({ ...manifest, metadata }));
    },
    /** Resolves to the exit codes. */
    async type(steps) {
      const codes = [];
      for (const { words, shown } of steps) {
        const [program, ...args] = words.map((word) => (word === onPage ? namespace : word));
        const { code, stdout, stderr } = await programs[program](args);
        expectShown(asOnPage(stdout + stderr), shown);
        codes.push(code);
      }
      return codes;
    },
  };
}

test('the tutorial', async () => {
  const namespace = await api.freshNamespace('playground');
  await deployShop(api, namespace);
  await reconcileShop(api, namespace);
  const steps = readSections('docs/tutorial.md').flatMap((section) => section.steps);

  const codes = await terminal(namespace, 'playground').type(steps);

  const failed = steps.filter((_, index) => codes[index] !== 0).map(({ command }) => command);
  expect(failed).toEqual(['fieldmend diff -n playground', 'fieldmend verify']);
  const live = await reconcileShop(api, namespace);
  expect(live).toEqual({ env: 'LOG_LEVEL, LEGACY_CHECKOUT', replicas: 5, ports: 'http' });
});

describe('troubleshooting', () => {
  const sections = readSections('docs/troubleshooting.md');
  const unplayed = new Set(sections.filter(({ steps, message }) => steps.length > 0 || message));

  /** A test of the section whose heading has these words. */
  function section(words, play) {
    const found = sections.find(({ title }) => title.includes(words));
    unplayed.delete(found);
    test(words, async () => {
      const namespace = await api.freshNamespace('shop');
      const { type, render, asOnPage } = terminal(namespace, 'shop');
      await play({
        namespace,
        render,
        web: (settings?) => deployment(namespace, 'web', settings),
        verify: async () =>
          (await type([{ words: ['fieldmend', 'verify'], shown: '... 1 verified. ...' }]))[0],
        follow: async (codes) => expect(await type(found.steps)).toEqual(codes),
        async expectMessage(deploy) {
          const refusal = await deploy().catch((error) => error);
          expect(refusal).toBeInstanceOf(Error);
          expectShown(asOnPage(refusal.body.message), `... ${found.message}`);
        },
      });
    });
  }

  /** Resolves to the upgrade, which is not forced. */
  async function installWithHelm4(chart) {
    await api.create('Helm', releaseRecord(chart.metadata.namespace, 'web', [chart]));
    const upgrade = (next = chart) => api.apply('helm', inRelease(next, 'web'), { force: false });
    await upgrade();
    return upgrade;
  }

  const scale = (as, object) => api.patch(as, object, { spec: { replicas: 5 } }, { subresource: 'scale' });

  section('Apply failed with', async ({ web, follow, expectMessage, verify }) => {
    const upgrade = await installWithHelm4(web({ replicas: 2 }));
    await scale('kubectl', web());
    await expectMessage(upgrade);
    await follow([1, 0]);
    expect((await upgrade()).spec.replicas).toBe(2);
    expect(await verify()).toBe(0);
  });

  section('kube-controller-manager', async ({ web, render, follow, expectMessage }) => {
    const upgrade = await installWithHelm4(web({ replicas: 2 }));
    await scale('kube-controller-manager', web());
    await expectMessage(upgrade);
    render(web());
    await follow([1, 0]);
    expect((await upgrade(web())).spec.replicas).toBe(5);
  });

  /** Argo CD has applied `last`, `edit` is made by hand, and the sync of `next` is refused until the cure. */
  function refusal(words, history) {
    section(words, async ({ namespace, web, render, follow, expectMessage, verify }) => {
      const { last = web(), edit, next } = history(web, namespace);
      await api.apply(ARGO, last);
      if (edit) await api.patch('kubectl-edit', last, edit);
      const sync = () => api.apply(ARGO, next);
      await expectMessage(sync);
      render(next);
      await follow([1, 0]);
      expect(await sync()).toMatchObject(JSON.parse(JSON.stringify(next)));
      expect(await verify()).toBe(0);
    });
  }

  refusal('Recreate', (web) => ({ next: web({ strategy: { type: 'Recreate' } }) }));

  refusal('is not empty', (web) => {
    const url = (source) => web({ container: { env: [{ name: 'DB_URL', ...source }] } });
    const next = url({ valueFrom: { secretKeyRef: { name: 'db', key: 'url' } } });
    return { edit: url({ value: 'postgres://db' }), next };
  });

  refusal('handler type', (web) => {
    const probed = (readinessProbe) => web({ container: { readinessProbe } });
    return { edit: probed({ tcpSocket: { port: 80 } }), next: probed({ httpGet: { port: 80 } }) };
  });

  refusal('volume type', (web) => {
    const cached = (source) => web({ pod: { volumes: [{ name: 'cache', ...source }] } });
    return {
      edit: cached({ emptyDir: {} }),
      next: cached({ persistentVolumeClaim: { claimName: 'cache' } }),
    };
  });

  refusal('Duplicate value', (_, namespace) => {
    const service = (port) => ({
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { name: 'web', namespace },
      spec: { selector: { app: 'web' }, ports: [{ name: 'http', port, targetPort: 8080 }] },
    });
    return { last: service(80), edit: service(8080), next: service(80) };
  });

  section('deleted from Git', async ({ web, follow }) => {
    await api.create('helm', web({ env: ['KEEP', 'OLD'] }));
    const reconcile = () => api.apply(FLUX, web({ env: ['KEEP'] }));
    expect(envOf(await reconcile())).toEqual(['KEEP', 'OLD']);
    await follow([1, 0]);
    expect(envOf(await reconcile())).toEqual(['KEEP']);
  });

  section('Synced', async ({ namespace, web, follow }) => {
    await api.create('helm', web({ env: ['KEEP', 'OLD'] }));
    const git = web({ env: ['KEEP'] });
    git.metadata.annotations = { 'argocd.argoproj.io/tracking-id': `shop:apps/Deployment:${namespace}/web` };
    expect(envOf(await api.clientSideSync(ARGO, git))).toEqual(['KEEP', 'OLD']);
    await reportHealthy(git);
    const rollOut = async () => {
      await waitFor('the deletion', async () => !envOf(await api.get(git)).includes('OLD'));
      await reportHealthy(git);
    };
    await Promise.all([follow([0, 0]), rollOut()]);
    expect(envOf(await api.clientSideSync(ARGO, git))).toEqual(['KEEP']);
  });

  section('kept by the guard', async ({ web, follow }) => {
    const reconcile = await adopted(api, web({ replicas: 5 }), web());
    await follow([0, 0]);
    expect((await reconcile()).spec.replicas).toBe(1);
  });

  section('ambiguous', async ({ web, follow }) => {
    await api.apply(FLUX, web({ env: ['KEEP', 'OLD'] }));
    const sync = () => api.apply(ARGO, web({ env: ['KEEP'] }));
    await sync();
    await follow([0, 0]);
    const live = await sync();
    expect([envOf(live), managersOf(live)]).toEqual([['KEEP'], [ARGO]]);
  });

  section('unmanaged', async ({ web, render, follow }) => {
    await api.create('kubectl-create', web({ env: ['KEEP', 'OLD'] }));
    render(web({ env: ['KEEP'] }));
    await follow([0, 0]);
    expect(envOf(await api.apply(FLUX, web({ env: ['KEEP'] })))).toEqual(['KEEP']);
  });

  section('unhealthy', async ({ web, follow }) => {
    await adopted(api, web({ env: ['KEEP', 'OLD'] }), web({ env: ['KEEP'] }));
    await follow([0, 0]);
    expect(envOf(await api.get(web()))).toEqual(['KEEP']);
  });

  section('is slow', ({ follow }) => follow([0]));

  test('every section with a command or a message is played', () => {
    expect([...unplayed].map(({ title }) => title)).toEqual([]);
  });
});
