import { UNMERGEABLE, type DryRuns, type MergePatch, type DryRunResult } from '../../forecast/index.js';
import { parseFieldsV1 } from '../../model/fieldset/fields-v1.js';
import type { FieldSet } from '../../model/fieldset/set.js';
import { jsonPatch, type PatchOperation } from '../../model/json/patch.js';
import { stringifyJson } from '../../model/json/text.js';
import {
  refOf,
  type KubeObject,
  type ManagedFieldsEntry,
  type ObjectRef,
} from '../../model/object/object.js';
import { KEEPER } from '../../model/ownership/entry.js';
import type { Cluster, Request } from '../cluster.js';
import type { ResourceType } from '../discovery/discovery.js';
import { ApiError, orUndefined } from '../errors.js';
import { collectionPath, objectPath } from '../read/objects.js';

/** Refusals of who asks rather than of what is asked. The controller may well be allowed. */
const ABOUT_THE_USER =
  /cannot (patch|create) resource|attempting to grant RBAC permissions|must have cluster-admin privileges/;
const APPLY = 'application/apply-patch+yaml';
/** A manager that owns nothing, and only ever applies as a dry run. */
const PROBE = 'fieldmend-probe';

/** A JSON patch that the server refuses with a 409 unless the object is still at `resourceVersion`. */
export function conditionalPatch(
  type: ResourceType,
  ref: ObjectRef,
  resourceVersion: string | undefined,
  operations: PatchOperation[],
  fieldManager = KEEPER,
): Request {
  if (!resourceVersion || resourceVersion === '0') {
    throw new Error('the server gave it no resourceVersion, so no write to it can be made conditional');
  }
  return {
    method: 'PATCH',
    path: objectPath(type, ref),
    query: { fieldManager },
    contentType: 'application/json-patch+json',
    body: [{ op: 'replace', path: '/metadata/resourceVersion', value: resourceVersion }, ...operations],
  };
}

export function setEntries(entries: ManagedFieldsEntry[]): PatchOperation {
  // The server takes an empty list for "no change" in some requests, and `[{}]` always for "clear".
  return { op: 'add', path: '/metadata/managedFields', value: entries.length > 0 ? entries : [{}] };
}

/** Sends the request as a dry run. A failure that says nothing about its content, such as a webhook that is down, is thrown. */
export async function dryRun(cluster: Cluster, request: Request): Promise<DryRunResult> {
  try {
    const object = await cluster.request({ ...request, query: { ...request.query, dryRun: 'All' } });
    return { outcome: 'accepted', object: object as KubeObject };
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    if (error.admission === 'no-dry-run') return { outcome: 'unsupported' };
    if (isTooLarge(error))
      return { outcome: 'refused', message: `it is too large: ${error.message}`, isTooLarge: true };
    const isVerdict = error.admission ? error.admission === 'denied' : [400, 403, 422].includes(error.code);
    const { message, causes } = error;
    if (request.contentType === APPLY && !error.admission) {
      if (error.code === 409 && causes.length > 0)
        return { outcome: 'refused', message, causes, isConflict: true };
      if (error.code === 500 && UNMERGEABLE.test(message)) return { outcome: 'refused', message, causes };
    }
    if (!isVerdict || ABOUT_THE_USER.test(error.message)) throw error;
    return { outcome: 'refused', message, causes };
  }
}

/** The API server has one limit on a request's size, and etcd has a lower one. */
function isTooLarge({ code, message }: ApiError): boolean {
  return code === 413 || (code === 500 && /request is too large|message larger than max/.test(message));
}

/** A bare apply, as a deployer sends it. */
export function dryRunApply(
  cluster: Cluster,
  type: ResourceType,
  manifest: KubeObject,
  manager = PROBE,
  force = true,
): Promise<DryRunResult> {
  return dryRun(cluster, {
    method: 'PATCH',
    path: objectPath(type, refOf(manifest)),
    query: { fieldManager: manager, force: String(force) },
    contentType: APPLY,
    body: manifest,
  });
}

/** What the server says to changes of one object, as it was read. No question is asked twice. */
export class ServerDryRuns implements DryRuns {
  private readonly answers = new Map<string, Promise<DryRunResult>>();
  private fields?: Promise<FieldSet | undefined>;

  constructor(
    private readonly cluster: Cluster,
    private readonly type: ResourceType,
    readonly live: KubeObject,
    readonly neighbours: DryRuns['neighbours'],
    readonly neighboursAfterDeploy?: DryRuns['neighboursAfterDeploy'],
  ) {}

  apply(manifest: KubeObject, manager: string, force: boolean): Promise<DryRunResult> {
    return dryRunApply(this.cluster, this.type, manifest, manager, force);
  }

  merge({ isStrategic, body }: MergePatch): Promise<DryRunResult> {
    return dryRun(this.cluster, {
      method: 'PATCH',
      path: objectPath(this.type, refOf(this.live)),
      query: { fieldManager: PROBE },
      contentType: isStrategic ? 'application/strategic-merge-patch+json' : 'application/merge-patch+json',
      body,
    });
  }

  content(desired: KubeObject): Promise<DryRunResult> {
    const operations = jsonPatch(this.live, desired);
    const key = stringifyJson(operations);
    const answer = this.answers.get(key) ?? this.patch(operations);
    this.answers.set(key, answer);
    return answer;
  }

  async create(object: KubeObject): Promise<DryRunResult> {
    const { cluster, type, live } = this;
    const request: Request = {
      method: 'POST',
      path: collectionPath(type, live.metadata.namespace, object.apiVersion),
      query: { fieldManager: PROBE },
      contentType: 'application/json',
      body: object,
    };
    return (await orUndefined(dryRun(cluster, request))) ?? { outcome: 'unsupported' };
  }

  allFields(): Promise<FieldSet | undefined> {
    return (this.fields ??= this.askAllFields());
  }

  private async patch(operations: PatchOperation[]): Promise<DryRunResult> {
    const { cluster, type, live } = this;
    return dryRun(cluster, conditionalPatch(type, refOf(live), live.metadata.resourceVersion, operations));
  }

  private async askAllFields(): Promise<FieldSet | undefined> {
    const { status, ...content } = this.live;
    const { managedFields, ...metadata } = content.metadata;
    try {
      const answer = await dryRunApply(this.cluster, this.type, { ...content, metadata });
      const entries = answer.outcome === 'accepted' ? answer.object.metadata.managedFields : undefined;
      const probe = entries?.find((entry) => entry.manager === PROBE);
      return probe && parseFieldsV1(probe.fieldsV1);
    } catch (error) {
      // An object with duplicate list keys, or an entry at a removed version, fails any apply with a 500.
      if (error instanceof ApiError && error.code === 500 && !error.admission) return undefined;
      throw error;
    }
  }
}
