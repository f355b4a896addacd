import {
  UNMERGEABLE,
  type DryRunResult,
  type DryRuns,
  type MergePatch,
  type Sending,
} from '../../forecast/index.js';
import { parseFieldsV1 } from '../../model/fieldset/fields-v1.js';
import type { FieldSet } from '../../model/fieldset/set.js';
import { jsonPatch, type PatchOperation } from '../../model/json/patch.js';
import { stringifyJson } from '../../model/json/text.js';
import { textAt, type Json } from '../../model/json/value.js';
import { getOrAdd, once } from '../../model/memo.js';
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
    const { message, causes, code } = error;
    if (request.contentType === APPLY && !error.admission) {
      if (error.code === 409 && causes.length > 0)
        return { outcome: 'refused', message, code, causes, isConflict: true };
      if (error.code === 500 && UNMERGEABLE.test(message))
        return { outcome: 'refused', message, code, causes };
    }
    if (!isVerdict || ABOUT_THE_USER.test(error.message)) throw error;
    return { outcome: 'refused', message, code, causes };
  }
}

/** The API server has one limit on a request's size, and etcd has a lower one. */
function isTooLarge({ code, message }: ApiError): boolean {
  return code === 413 || (code === 500 && /request is too large|message larger than max/.test(message));
}

export type SendDryRun = (request: Request) => Promise<DryRunResult>;

/** What the server says to changes of one object, as it was read. No question is asked twice. */
export class ServerDryRuns implements DryRuns {
  private readonly answers = new Map<string, Promise<DryRunResult>>();

  constructor(
    private readonly send: SendDryRun,
    private readonly type: ResourceType,
    readonly live: KubeObject,
    readonly neighbours: DryRuns['neighbours'],
    readonly neighboursAfterDeploy?: DryRuns['neighboursAfterDeploy'],
  ) {}

  /** A bare apply, as a deployer sends it. */
  apply(manifest: KubeObject, manager = PROBE, force = true, sending?: Sending): Promise<DryRunResult> {
    const path = objectPath(this.type, refOf(manifest));
    const query = { fieldManager: manager, force: String(force) };
    return this.sendAs(sending, { method: 'PATCH', path, query, contentType: APPLY, body: manifest });
  }

  merge({ isStrategic, body }: MergePatch, sending?: Sending): Promise<DryRunResult> {
    const path = objectPath(this.type, refOf(this.live));
    const contentType = isStrategic
      ? 'application/strategic-merge-patch+json'
      : 'application/merge-patch+json';
    return this.sendAs(sending, { method: 'PATCH', path, query: { fieldManager: PROBE }, contentType, body });
  }

  content(desired: KubeObject): Promise<DryRunResult> {
    const operations = jsonPatch(this.live, desired);
    const key = stringifyJson(operations);
    return getOrAdd(this.answers, key, () => this.patch(operations));
  }

  async create(body: KubeObject, sending?: Sending): Promise<DryRunResult> {
    const path = collectionPath(this.type, this.live.metadata.namespace, body.apiVersion);
    const query = { fieldManager: PROBE };
    const answer = this.sendAs(sending, {
      method: 'POST',
      path,
      query,
      contentType: 'application/json',
      body,
    });
    return (await (sending ? answer : orUndefined(answer))) ?? { outcome: 'unsupported' };
  }

  readonly allFields = once(() => this.askAllFields());

  private async sendAs(sending: Sending | undefined, request: Request): Promise<DryRunResult> {
    if (!sending) return this.send(request);
    try {
      const fieldValidation = sending.isStrict ? 'Strict' : undefined;
      return await this.send({ ...request, query: { ...request.query, fieldValidation } });
    } catch (error) {
      if (!(error instanceof ApiError) || error.admission) throw error;
      const { message, code } = error;
      const refused = { outcome: 'refused', message, code } as const;
      if (code === 403 && sending.hasUsersRights) return { ...refused, isForbidden: true };
      // The name is the last thing that a create is tested for.
      if (error.reason === 'AlreadyExists')
        return { outcome: 'accepted', object: request.body as KubeObject };
      // Otherwise a 409 or a 404 means that the object has changed or gone since it was read.
      const pinned = ['resourceVersion', 'uid'].find((name) =>
        textAt(request.body as Json, 'metadata', name),
      );
      if (code === 409 && pinned)
        return { ...refused, message: `its manifest has a metadata.${pinned} that is not the object's` };
      if (code === 404 && !this.live.metadata.uid) return refused;
      throw error;
    }
  }

  private async patch(operations: PatchOperation[]): Promise<DryRunResult> {
    const { type, live } = this;
    return this.send(conditionalPatch(type, refOf(live), live.metadata.resourceVersion, operations));
  }

  private async askAllFields(): Promise<FieldSet | undefined> {
    const { status, ...content } = this.live;
    const { managedFields, ...metadata } = content.metadata;
    try {
      const answer = await this.apply({ ...content, metadata });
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
