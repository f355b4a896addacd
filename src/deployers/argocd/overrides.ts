// `argocd app manifests --local` renders with the live Application's settings, and then patches those with two files
// from the app's folder. To use a checkout's settings, the first file empties the live ones, and the second gives the new.
import { posix } from 'node:path';
import { stringifyJson } from '../../model/json/text.js';
import {
  getField,
  getIn,
  isObject,
  jsonEqual,
  listAt,
  textAt,
  type Json,
  type JsonObject,
} from '../../model/json/value.js';
import type { KubeObject } from '../../model/object/object.js';
import type { AppFiles } from '../render/copy.js';
import { NotRendered } from '../render/renderer.js';
import { controlNamespace, sourcesOf } from './application.js';

const VALUES_FILE = '.fieldmend-values.yaml';
const KUSTOMIZE_MAPS = ['commonLabels', 'commonAnnotations'];

/** The files to put into the app's folder, so that it is rendered as `next`. */
export function overridesFor(
  live: KubeObject,
  next: KubeObject,
  files: AppFiles,
  path: string,
): [name: string, text: string][] {
  const has = (name: string) => files.has(posix.join(path, name));
  const [now, coming] = [settingsOf(live, has('Chart.yaml')), settingsOf(next, has('Chart.yaml'))];
  if (jsonEqual(now, coming)) return [];

  const { namespace = '', name } = live.metadata;
  const instance = namespace === controlNamespace(live) ? name : `${namespace}_${name}`;
  const [first, second] = ['.argocd-source.yaml', `.argocd-source-${instance}.yaml`];
  const own = [first, second].find(has);
  if (own)
    throw new NotRendered(`the checkout changes its settings, which cannot be combined with its ${own}`);
  const stuck = settingThatStays(now, coming, has);
  if (stuck) throw new NotRendered(`the checkout removes ${stuck}, and argocd renders it only with that`);

  // A patch drops nulls, which mean something in Helm's values. The last file of values has the same rank.
  const { helm } = coming;
  const values = getField(helm, 'valuesObject');
  const valueFiles = [...listAt(helm, 'valueFiles'), VALUES_FILE];
  const given = isObject(helm)
    ? { ...coming, helm: { ...helm, values: '', valuesObject: {}, valueFiles } }
    : coming;
  const patches: [string, string][] = [
    [first, stringifyJson(emptied(now))],
    [second, stringifyJson(given)],
  ];
  return helm
    ? [...patches, [VALUES_FILE, values ? stringifyJson(values) : (textAt(helm, 'values') ?? '')]]
    : patches;
}

/** The settings of the app's tool. A chart is rendered for the destination's namespace, unless it is given another. */
function settingsOf(app: KubeObject, isChart: boolean): JsonObject {
  const [helm, kustomize, directory] = ['helm', 'kustomize', 'directory'].map((tool) =>
    getField(sourcesOf(app)[0], tool),
  );
  if (kustomize) return { kustomize };
  if (directory) return { directory };
  const namespace = textAt(app, 'spec', 'destination', 'namespace') ?? '';
  return helm || isChart ? { helm: { namespace, ...(isObject(helm) && helm) } } : {};
}

/** Argo CD decodes a patch over the settings that it has, so a setting that is merely removed stays. */
function emptied(value: Json, key = ''): Json {
  if (Array.isArray(value)) return [];
  if (typeof value === 'boolean') return false;
  if (!isObject(value) || key === 'valuesObject') return '';
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, emptied(item, name)]));
}

/** No patch takes a key out of a map, or makes Argo CD choose the tool by the folder's files again. */
function settingThatStays(
  now: JsonObject,
  coming: JsonObject,
  has: (name: string) => boolean,
): string | undefined {
  const toolFiles = ['Chart.yaml', 'kustomization.yaml', 'kustomization.yml', 'Kustomization'];
  if (now.directory && !coming.directory && toolFiles.some(has)) return 'spec.source.directory';
  if (now.kustomize && !coming.kustomize && has('Chart.yaml')) return 'spec.source.kustomize';
  const keysIn = (settings: JsonObject, map: string) => Object.keys(getIn(settings, 'kustomize', map) ?? {});
  return KUSTOMIZE_MAPS.flatMap((map) =>
    keysIn(now, map)
      .filter((key) => !keysIn(coming, map).includes(key))
      .map((key) => `${key} from ${map}`),
  )[0];
}
