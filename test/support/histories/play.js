// Plays histories on a real server, takes them through the CLI, and records each object at every stage.
import { writeFileSync } from 'node:fs';
import { Agent } from 'node:https';
import { join } from 'node:path';
import { ApiError, LAST_APPLIED } from '../api.js';
import { overlay, TARGET } from './generate.js';
import { exchange } from '../http.js';
import { runCommand } from '../in-process.js';
import { tempDir } from '../processes.js';

// Long integers stay strings on this side, so that a rounding by fieldmend cannot hide behind one by the test.
const encode = (value) => JSON.stringify(value).replace(/"integer:(\d+)"/g, '$1');
const decode = (text) =>
  JSON.parse(
    text.replace(/"(?:[^"\\]|\\.)*"|\d{16,}/g, (token) => (token[0] === '"' ? token : `"integer:${token}"`)),
  );

const typeOf = ({ apiVersion, kind }) => [kind, ...apiVersion.split('/').slice(0, -1)].join('.');

/**
 * Histories that share their flags go through one namespace and five runs of the CLI. Resolves to a record for each:
 * the object `before`, `migrated`, `rerun`, `reconciled` and `undone`, what a reconcile would make of it
 * `unmigrated` and `afterwards`, and its `reports`. A refused reconcile is an Error.
 */
export async function playHistories(server, api, histories) {
  const namespace = await api.freshNamespace('histories');
  const agent = new Agent({ keepAlive: true, maxSockets: 4, ca: server.ca });
  const objects = histories.map((history) => remoteObject({ server, api, agent }, namespace, history));
  const forAll = (act) => Promise.all(objects.map(act));
  const home = tempDir('home');

  async function fieldmend(...args) {
    const { code, stdout, stderr } = await runCommand([...args, '-o', 'json'], {
      kubeconfig: server.kubeconfig,
      home,
    });
    if (!stdout) throw new Error(`fieldmend ${args.join(' ')} exited with ${code}\n${stderr}`);
    const reports = decode(stdout).objects;
    return histories.map(({ ref }) => reports.find(({ name }) => name === ref.metadata.name));
  }

  try {
    const gits = await forAll((object) => object.stage());
    const source = join(home, 'git.json');
    writeFileSync(source, encode({ apiVersion: 'v1', kind: 'List', items: gits }));
    const flags = histories[0].flags.flatMap((flag) => (flag === '--source' ? [flag, source] : flag));
    const names = histories.map(({ ref }) => `${typeOf(ref)}/${ref.metadata.name}`);
    const migrate = ['migrate', ...names, '-n', namespace, '--yes', ...flags];

    const stages = { git: gits };
    const reports = {};
    stages.before = await forAll(({ read }) => read());
    stages.unmigrated = await forAll(({ reconcile }) => reconcile({ dryRun: 'All' }));
    reports.migrate = await fieldmend(...migrate);
    stages.migrated = await forAll(({ read }) => read());
    reports.rerun = await fieldmend(...migrate);
    stages.rerun = await forAll(({ read }) => read());
    const wrote = reports.migrate.some((report) => report?.status === 'migrated');
    if (wrote) reports.early = await fieldmend('verify');
    stages.reconciled = await forAll(({ reconcile }) => reconcile());
    if (wrote) reports.late = await fieldmend('verify');
    if (wrote) reports.undo = await fieldmend('undo', '--restore-values', '--yes');
    stages.undone = await forAll(({ read }) => read());
    stages.afterwards = await forAll(({ reconcile }) => reconcile({ dryRun: 'All' }));

    const column = (table, index) =>
      Object.fromEntries(Object.entries(table).map(([name, all]) => [name, all[index]]));
    return histories.map((history, index) => ({
      history,
      ...column(stages, index),
      reports: column(reports, index),
    }));
  } finally {
    agent.destroy();
  }
}

function remoteObject({ server, api, agent }, namespace, history) {
  const { apiVersion, kind, metadata } = history.ref;
  const ref = { apiVersion, kind, namespace, name: metadata.name };
  let { git } = history;

  async function send(method, body, query) {
    const path = await api.path(method === 'POST' ? { ...ref, name: undefined } : ref);
    const type = method === 'PATCH' ? 'application/apply-patch+yaml' : 'application/json';
    const answer = await exchange(`${server.url}${path}?${new URLSearchParams(query)}`, {
      method,
      agent,
      headers: { authorization: `Bearer ${server.token}`, 'content-type': type },
      body: body && encode(body),
    });
    const parsed = decode(answer.body.toString());
    if (answer.status >= 300) throw new ApiError(method, path, answer.status, parsed);
    return parsed;
  }

  const read = () => send('GET');
  const verbs = {
    create: (fieldManager, body) => send('POST', body, { fieldManager }),
    clientSideApply: (as, body) =>
      verbs.create(as, overlay(body, { metadata: { annotations: { [LAST_APPLIED]: encode(body) } } })),
    update: async (fieldManager, body) => send('PUT', overlay(await read(), body), { fieldManager }),
    apply: (fieldManager, body, query) => send('PATCH', body, { fieldManager, force: true, ...query }),
    forget: (manager) => api.forget(manager, ref),
  };

  /** A step that the server refuses did not happen. Resolves to what Git holds. */
  async function stage() {
    let applied;
    for (const step of history.steps) {
      const answer = await verbs[step.verb](step.as, step.body).catch(refusal);
      if (answer instanceof Error) step.refused = answer.body.message;
      else if (step.as === TARGET) applied = step.body;
    }
    if (!applied) return git;
    if (history.flags.includes('--source')) {
      // A label or annotation that a source lacks may be one that the controller adds, so Git drops none.
      const { labels, annotations } = applied.metadata;
      return (git = overlay(
        { metadata: { ...(labels && { labels }), ...(annotations && { annotations }) } },
        git,
      ));
    }
    // Without a source, the forecast takes Git to be the last apply, and the controller to be at rest.
    await verbs.apply(TARGET, applied).catch(refusal);
    return (git = applied);
  }

  return { stage, read, reconcile: (query) => verbs.apply(TARGET, git, query).catch(refusal) };
}

function refusal(error) {
  if (error.status === 422 || error.status === 500) return error;
  throw error;
}
