// One object on a real server, and the writes that a history's steps stand for.
import { ApiError, LAST_APPLIED, unlessMissing } from '../api.js';
import { exchange } from '../http.js';
import { nextSecond } from '../processes.js';
import { decode, encode } from './codec.js';
import { DEPLOYERS } from './deployers.js';
import { overlay } from '../overlay.js';

export class RemoteObject {
  /** Helm's record of each revision, oldest first. */
  revisions = [];
  /** As the last step left it, which saves the next one a read. */
  latest;
  #lastSeen;

  constructor(cluster, namespace, { apiVersion, kind, metadata }) {
    this.cluster = cluster;
    this.ref = { apiVersion, kind, namespace, name: metadata.name };
  }

  /** Performs the steps, and notes in each the server's `answer`. A step that it refuses did not happen. */
  async play(steps) {
    for (const step of steps) {
      step.answer = await this[step.verb](step.as, step.body).catch(refusal);
      if (step.answer?.metadata) this.latest = step.answer;
    }
  }

  /** Undefined if it does not exist. */
  read() {
    return this.#send('GET').catch(unlessMissing);
  }

  create(fieldManager, body, query) {
    return this.#send('POST', body, { fieldManager, ...query });
  }

  replace(fieldManager, body, query) {
    return this.#send('PUT', body, { fieldManager, ...query });
  }

  apply(fieldManager, body, query) {
    return this.#send('PATCH', body, { fieldManager, force: true, ...query });
  }

  /** What the server would make of the object if it had this content: its answer, or its refusal. */
  tryContent(content) {
    const { resourceVersion } = this.#lastSeen.metadata;
    const metadata = { ...content.metadata, resourceVersion, managedFields: undefined };
    return this.replace('test-setup', { ...content, metadata }, { dryRun: 'All' }).catch(refusal);
  }

  clientSideApply(as, body) {
    return this.create(as, overlay(body, { metadata: { annotations: { [LAST_APPLIED]: encode(body) } } }));
  }

  async update(as, fragment) {
    return this.replace(as, overlay(this.latest ?? (await this.#send('GET')), fragment));
  }

  async scale(as, patch) {
    await this.cluster.api.patch(as, this.ref, patch, { subresource: 'scale' });
    return this.read();
  }

  async forget(manager) {
    await this.cluster.api.forget(manager, this.ref);
    return this.read();
  }

  deploy(deployer, manifest) {
    return DEPLOYERS[deployer].deploy(this, manifest);
  }

  wait() {
    return nextSecond();
  }

  async #send(method, body, query) {
    const { server, api, agent } = this.cluster;
    const path = await api.path(method === 'POST' ? { ...this.ref, name: undefined } : this.ref);
    const type = method === 'PATCH' ? 'application/apply-patch+yaml' : 'application/json';
    const answer = await exchange(`${server.url}${path}?${new URLSearchParams(query)}`, {
      method,
      agent,
      headers: { authorization: `Bearer ${server.token}`, 'content-type': type },
      body: body && encode(body),
    });
    const parsed = decode(answer.body.toString());
    if (answer.status >= 300) throw new ApiError(method, path, answer.status, parsed);
    if (!query?.dryRun) this.#lastSeen = parsed;
    return parsed;
  }
}

/** For `.catch()`: the server's refusal becomes the result. */
export function refusal(error) {
  if ([404, 409, 422, 500].includes(error.status)) return error;
  throw error;
}
