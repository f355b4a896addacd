// Loads the cases of test/cases and puts them on a server.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { parseAllDocuments, stringify } from 'yaml';
import { unlessMissing } from '../api.js';
import { runCommand } from '../in-process.js';
import { tempDir, waitFor } from '../processes.js';
import { deploy, lastApply } from './reconcile.js';

const GROUP = 'cases.example.com';
const MANIFEST_STEPS = ['create', 'clientSideApply', 'clientSideSync', 'apply'];

/** The files of cases, by how they are played. */
export const FILES = {
  handover: ['prune', 'guard', 'repair', 'hazard'],
  blocked: ['blocked', 'appliers'],
  now: ['now', 'wanted'],
  fix: ['fix'],
};

function readDocuments(name) {
  const text = readFileSync(new URL(`../../cases/${name}.yaml`, import.meta.url), 'utf8');
  return parseAllDocuments(text).map((document) => document.toJS());
}

/** Every case, each with the `file` it came from. */
export function loadCases(files = Object.values(FILES).flat()) {
  return files.flatMap((file) => readDocuments(file).map((story) => ({ ...story, file })));
}

export const manifestsOf = (story) =>
  story.setup.flatMap((step) => MANIFEST_STEPS.map((verb) => step[verb]).filter(Boolean));

const gitOf = (story) => story.git ?? lastApply(story)?.apply;

/** Whether fieldmend is told enough to know what the reconcile will apply. */
export function isForecastable(story) {
  const applied = lastApply(story)?.apply;
  if (story.flags?.includes('--source')) return true;
  return applied !== undefined && isDeepStrictEqual(story.git ?? applied, applied);
}

/** Leaves out cases that need a built-in API version which the server lacks: 1.22 has no autoscaling/v2. */
export async function servedCases(api, stories) {
  const { groups } = await api.request('GET', '/apis');
  const served = [
    'v1',
    ...groups.flatMap(({ versions }) => versions.map(({ groupVersion }) => groupVersion)),
  ];
  const isServed = (manifest) => isCustom(manifest) || served.includes(manifest.apiVersion);
  return stories.filter((story) => manifestsOf(story).every(isServed));
}

/**
 * Runs the setup of cases that share their flags, in one fresh namespace. Resolves to those `flags`, the scope and
 * flags together as `args`, ways to run fieldmend in one `home`, and as `objects` each case's
 * `{ story, ref, read, reconcile }`.
 */
export async function stageCases({ api, server }, stories) {
  const namespace = await api.freshNamespace('cases');
  const objects = await Promise.all(stories.map((story) => stage(api, personalise(story, namespace))));

  for (const { story, ref, reconcile } of objects) {
    for (const flags of story.earlier ?? []) {
      await commandsOn(server).succeed('migrate', argumentFor(ref), '-n', namespace, '--yes', ...flags);
      await reconcile();
    }
  }

  const gitFile = join(tempDir('git'), 'manifests.yaml');
  const manifests = objects.map(({ story }) => gitOf(story)).filter(Boolean);
  writeFileSync(gitFile, manifests.map((manifest) => stringify(manifest, { version: '1.1' })).join('---\n'));
  const flags = (stories[0].flags ?? []).map((flag) => (flag === '{git}' ? gitFile : flag));
  const args = [...objects.map(({ ref }) => argumentFor(ref)), '-n', namespace, ...flags];
  return { namespace, gitFile, flags, args, objects, ...commandsOn(server) };
}

function commandsOn({ kubeconfig }) {
  const home = tempDir('home');
  const run = (...args) => runCommand(args, { kubeconfig, home });
  async function succeed(...args) {
    const result = await run(...args);
    if (result.code === 0) return result;
    throw new Error(
      `fieldmend ${args.join(' ')} exited with ${result.code}\n${result.stdout}${result.stderr}`,
    );
  }
  return { home, run, succeed };
}

/** Renames whatever would collide with another run of the same case. */
function personalise(story, namespace) {
  let text = JSON.stringify(story).replace(/\bcases\b(?!\.example)/g, namespace);
  if (story.setup.some((step) => step.removeVersion))
    text = text.replaceAll(GROUP, `${namespace}.example.com`);
  const { metadata } = manifestsOf(story)[0];
  if (!metadata.namespace) text = text.replaceAll(`"${metadata.name}"`, `"${metadata.name}-${namespace}"`);
  return { ...JSON.parse(text), name: story.name };
}

async function stage(api, story) {
  const { apiVersion, kind, metadata } = story.git ?? manifestsOf(story).at(-1);
  const ref = { apiVersion, kind, namespace: metadata.namespace, name: metadata.name };
  const crd = await installCrdFor(api, ref);
  for (const step of story.setup) await perform(api, step, ref, crd);

  const git = gitOf(story);
  const read = () => api.get(ref);
  const reconcile = (options) => (git ? deploy(api, story, git, options) : read());
  return { story, ref, read, reconcile };
}

function perform(api, step, ref, crd) {
  const verb = MANIFEST_STEPS.find((name) => step[name]);
  if (verb) return api[verb](step.as, step[verb]);

  const target = step.version ? { ...ref, apiVersion: ref.apiVersion.replace(/[^/]+$/, step.version) } : ref;
  const options = { subresource: step.subresource };
  if (step.patch) return api.patch(step.as, target, step.patch, options);
  if (step.strategicPatch) return api.strategicPatch(step.as, target, step.strategicPatch, options);
  if (step.beside) return api.apply(step.as, step.beside);
  if (step.wait) return sleep(step.wait * 1000);
  if (step.forget) return api.forget(step.forget, ref);
  if (step.delete) return api.delete(ref);
  if (step.removeVersion) return removeVersion(api, crd, step.removeVersion);
  throw new Error(`Unknown step: ${JSON.stringify(step)}`);
}

const groupOf = ({ apiVersion }) => apiVersion.split('/').at(-2) ?? '';
const isCustom = (ref) => groupOf(ref).endsWith('.example.com');
const argumentFor = (ref) => `${ref.kind}${isCustom(ref) ? `.${groupOf(ref)}` : ''}/${ref.name}`;

async function installCrdFor(api, ref) {
  if (!isCustom(ref)) return undefined;
  const template = readDocuments('crds').find(({ spec }) => spec.names.kind === ref.kind);
  const crd = JSON.parse(JSON.stringify(template).replaceAll(GROUP, groupOf(ref)));
  await api.installCrd(crd);
  return crd;
}

async function removeVersion(api, crd, version) {
  const { group, names, versions } = crd.spec;
  await api.patch('test-setup', crd, { spec: { versions: versions.filter(({ name }) => name !== version) } });
  await waitFor(`${group}/${version} to go`, async () => {
    const list = await api.request('GET', `/apis/${group}/${version}/${names.plural}`).catch(unlessMissing);
    return !list && !(await api.servedVersions(group)).includes(version);
  });
}
