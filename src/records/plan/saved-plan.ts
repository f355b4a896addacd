import { readFile, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import * as z from 'zod';
import { messageOf, UsageError } from '../../errors.js';
import { configSchema } from '../../input/config-file.js';
import { stringifyJson, tryParseJson } from '../../model/json/text.js';
import { getIn, isObject } from '../../model/json/value.js';
import {
  objectKey,
  type KubeObject,
  type ManagedFieldsEntry,
  type ObjectRef,
} from '../../model/object/object.js';
import { UNPROTECTABLE, type Policy } from '../../policy/index.js';
import { clusterSchema, entriesSchema, forecastSchema, objectFields, RecordFile } from '../schemas.js';
import type { ClusterStamp, StoredForecast } from '../stored.js';

const FORMAT = 'fieldmend-plan';
const VERSION = 2;

export interface PlannedObject extends ObjectRef {
  uid: string;
  target?: string;
  forecast: StoredForecast;
  /** For the reviewer: each kept path, with its rule. */
  kept: { path: string; rule?: string }[];
  /** From `--source`. A Secret's has its keys and not its values. */
  manifest?: KubeObject;
  /** Of the Helm release that the plan went by. */
  revision?: number;
  before: ManagedFieldsEntry[];
  after: ManagedFieldsEntry[];
}

export interface SavedPlan {
  created: string;
  cluster: ClusterStamp;
  policy: Policy;
  objects: PlannedObject[];
}

const strings = z.array(z.string());
const isManifest = (value: unknown) =>
  isObject(value) &&
  [value.apiVersion, value.kind, getIn(value, 'metadata', 'name')].every((name) => typeof name === 'string');

const planSchema = z.object({
  version: z.literal([1, VERSION]),
  created: z.string(),
  cluster: clusterSchema,
  policy: z.object({
    to: z.string().optional(),
    from: strings,
    takeEdits: z.boolean(),
    orphans: z.boolean(),
    relabelVersions: z.boolean(),
    unprotect: z.array(z.enum(UNPROTECTABLE)),
    keep: strings,
    take: strings,
    unblock: z.boolean().optional(),
    now: z.boolean().optional(),
    config: configSchema.optional(),
  }),
  objects: z.array(
    z.object({
      ...objectFields,
      target: z.string().optional(),
      forecast: forecastSchema,
      kept: z.array(z.object({ path: z.string(), rule: z.string().optional() })),
      manifest: z.custom<KubeObject>(isManifest, 'not a manifest').optional(),
      revision: z.int().optional(),
      before: entriesSchema,
      after: entriesSchema,
    }),
  ),
});

export async function readPlan(path: string): Promise<SavedPlan> {
  const file = new RecordFile(
    path,
    'plan',
    'Make the plan again with `fieldmend migrate --out`. Nothing was written.',
  );
  const document = tryParseJson(await file.text());
  if (document === undefined) throw file.corrupt('it is not complete JSON, and may have been truncated');
  file.requireFormat(document, FORMAT, VERSION);
  const { version, ...plan } = file.check(planSchema, document);
  if (new Set(plan.objects.map(objectKey)).size < plan.objects.length)
    throw file.corrupt('it lists an object twice');
  return plan;
}

/** Replaces an earlier plan, and no other file, in one step. */
export async function writePlan(path: string, plan: SavedPlan): Promise<void> {
  // Reading a pipe or a terminal would wait for ever.
  const isFile = (await stat(path).catch(() => undefined))?.isFile();
  const existing = isFile ? await readFile(path, 'utf8').catch(() => '') : '';
  if (existing.trim() !== '' && !existing.slice(0, 200).includes(`"${FORMAT}"`)) {
    throw new UsageError(
      `${path} exists and is not a plan.`,
      'Give --out another path, or remove that file.',
    );
  }
  try {
    const text = `${stringifyJson({ format: FORMAT, version: versionFor(plan), ...plan }, 2)}\n`;
    await (isFile === false ? writeFile(path, text) : replaceFile(path, text));
  } catch (error) {
    throw new UsageError(
      `Cannot write the plan ${path}: ${messageOf(error)}`,
      'Give --out a path in a folder that you can write to.',
    );
  }
}

/** An older release would pass over what it does not know, so only a plan without any such thing is at version 1. */
function versionFor({ policy, objects }: SavedPlan): number {
  const isNew =
    policy.unblock || policy.now || policy.config || objects.some(({ revision }) => revision !== undefined);
  return isNew ? VERSION : 1;
}

async function replaceFile(path: string, text: string): Promise<void> {
  const file = await realpath(path).catch(() => path);
  const draft = `${file}.${process.pid}.tmp`;
  try {
    await writeFile(draft, text, { mode: 0o600, flush: true });
    await rename(draft, file);
  } finally {
    await rm(draft, { force: true }).catch(() => undefined);
  }
}
