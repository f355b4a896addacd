import { beforeAll, expect } from 'vitest';
import { run } from '../support/processes.js';
import { cliEnvironment, runCli } from '../support/run-cli.js';
import { api, server } from '../support/shared-server.js';
import { configMap } from './fixtures.js';

export { folderWith } from '../support/files.js';

/** Exit 2 with one message: no result, no stack trace and no credential. */
export function expectRefusal({ code, stdout, stderr }, message) {
  expect({ code, stdout }, stderr).toEqual({ code: 2, stdout: '' });
  expect(stderr.replace(/\s*(›\s*)?\n\s*(›\s*)?/g, ' ')).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at .*:\d+|PRIVATE KEY|do-not-print/m);
  expect(stderr).not.toContain(server.token);
}

/** Has kubectl and fieldmend read one ConfigMap, with the same `{ kubeconfig, args, env, home }`. */
export function besideKubectl() {
  const both = {
    namespace: '',
    kubectl: ({ args = [], ...options }) =>
      run(server.kubectl, ['get', 'cm', '-n', both.namespace, '-o', 'name', ...args], {
        env: cliEnvironment(options),
      }),
    fieldmend: ({ args = [], ...options }) =>
      runCli(['scan', 'cm', '-n', both.namespace, '--all', '-o', 'json', ...args], options),

    /** `after` runs after each of the two. */
    async succeed(options, after?) {
      const theirs = await both.kubectl(options);
      expect(theirs.stdout, theirs.stderr).toBe('configmap/proof\n');
      await after?.(theirs, 'kubectl');
      const ours = await both.fieldmend(options);
      expect(ours.code, ours.stderr).toBe(0);
      expect(ours.json.objects.map(({ name }) => name)).toEqual(['proof']);
      await after?.(ours, 'fieldmend');
    },

    async fail(options, message) {
      const [theirs, ours] = await Promise.all([both.kubectl(options), both.fieldmend(options)]);
      expect(theirs.code).toBe(1);
      expectRefusal(ours, message);
    },
  };
  beforeAll(async () => {
    both.namespace = await api.freshNamespace();
    await api.create('test-setup', configMap(both.namespace, 'proof'));
  });
  return both;
}
