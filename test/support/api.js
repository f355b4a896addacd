import { randomBytes } from 'node:crypto';
import { Agent } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { exchange } from './http.js';
import { waitFor } from './processes.js';

export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

export const uniqueName = (prefix) => `${prefix}-${randomBytes(4).toString('hex')}`;

export class ApiError extends Error {
  constructor(method, path, status, body) {
    super(`${method} ${path}: ${status} ${body?.message ?? body}`);
    this.status = status;
    this.body = body;
  }
}

/** A client for `{ url, ca, token }`. It shares no code with src/, so that it can judge it. */
export const connect = (server) => new Api(server);

/**
 * A `ref` is a manifest, or just `{ apiVersion, kind, namespace, name }`. `as` is the field manager.
 * Writes take `{ subresource, dryRun }` last, resolve to the server's answer, and throw an ApiError.
 */
class Api {
  #server;
  #agent;
  #resources = new Map();

  constructor(server) {
    this.#server = server;
    this.#agent = new Agent({ keepAlive: true, maxSockets: 16, ca: server.ca });
  }

  /** A string `body` is sent as it is. */
  async request(method, path, { body, contentType = 'application/json', accept = 'application/json' } = {}) {
    const answer = await exchange(this.#server.url + path, {
      method,
      agent: this.#agent,
      headers: { authorization: `Bearer ${this.#server.token}`, 'content-type': contentType, accept },
      body: typeof body === 'object' ? JSON.stringify(body) : body,
    });
    if (answer.status === 429 && answer.headers['retry-after']) {
      await sleep(250);
      return this.request(method, path, { body, contentType, accept });
    }
    const text = answer.body.toString();
    const parsed = answer.headers['content-type']?.includes('json') ? JSON.parse(text) : text;
    if (answer.status >= 300) throw new ApiError(method, path, answer.status, parsed);
    return parsed;
  }

  /** The URL path of an object, or without a name of its collection. */
  async path(ref) {
    const { name, namespace } = ref.metadata ?? ref;
    const resource = await this.#resource(ref.apiVersion, ref.kind);
    if (!resource) throw new Error(`The server does not serve ${ref.kind} in ${ref.apiVersion}`);
    const scope = resource.namespaced && namespace ? `/namespaces/${namespace}` : '';
    const object = name === undefined ? '' : `/${encodeURIComponent(name)}`;
    return `${groupPath(ref.apiVersion)}${scope}/${resource.name}${object}`;
  }

  async get(ref) {
    return this.request('GET', await this.path(ref));
  }

  async list(ref) {
    return (await this.get(collectionOf(ref))).items;
  }

  create(as, manifest, options) {
    return this.#write('POST', 'application/json', as, collectionOf(manifest), manifest, options);
  }

  /** A first `kubectl apply`: a create that records the last-applied annotation. */
  clientSideApply(as, manifest, options) {
    return this.create(as, withLastApplied(manifest), options);
  }

  /** `kubectl apply` to an object that has no last-applied annotation yet: it deletes nothing. */
  clientSideSync(as, manifest, options) {
    return this.strategicPatch(as, manifest, withLastApplied(manifest), options);
  }

  /** A bare forced apply, as a controller sends. `kubectl apply --server-side` would migrate entries itself. */
  apply(as, manifest, options) {
    const forced = { force: true, ...options };
    return this.#write('PATCH', 'application/apply-patch+yaml', as, manifest, manifest, forced);
  }

  replace(as, object, options) {
    return this.#write('PUT', 'application/json', as, object, object, options);
  }

  patch(as, ref, patch, options) {
    return this.#write('PATCH', 'application/merge-patch+json', as, ref, patch, options);
  }

  strategicPatch(as, ref, patch, options) {
    return this.#write('PATCH', 'application/strategic-merge-patch+json', as, ref, patch, options);
  }

  jsonPatch(as, ref, operations, options) {
    return this.#write('PATCH', 'application/json-patch+json', as, ref, operations, options);
  }

  async delete(ref) {
    return this.request('DELETE', await this.path(ref));
  }

  /** Deletes a manager's entries, or with `*` all of them. */
  async forget(manager, ref) {
    const { managedFields = [] } = (await this.get(ref)).metadata;
    const rest = managedFields.filter((entry) => manager !== '*' && entry.manager !== manager);
    const value = rest.length > 0 ? rest : [{}];
    return this.jsonPatch('test-setup', ref, [{ op: 'add', path: '/metadata/managedFields', value }]);
  }

  /** Creates a namespace with a name of its own, and returns the name. */
  async freshNamespace(prefix = 'test') {
    const name = uniqueName(prefix);
    await this.create('test-setup', { apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
    return name;
  }

  /** Resolves once every served version can be discovered and listed. */
  async installCrd(crd) {
    await this.apply('test-setup', crd);
    const { group, names, versions } = crd.spec;
    for (const { name: version } of versions.filter(({ served }) => served)) {
      const ref = { apiVersion: `${group}/${version}`, kind: names.kind };
      await waitFor(`${crd.metadata.name} to be served at ${version}`, async () => {
        if (!(await this.#resource(ref.apiVersion, ref.kind))) return false;
        return (await this.servedVersions(group)).includes(version) && this.list(ref).catch(unlessMissing);
      });
    }
  }

  /** A group's versions according to aggregated discovery where there is one: it lags behind the legacy call. */
  async servedVersions(group) {
    const aggregated = (v) => `application/json;g=apidiscovery.k8s.io;v=${v};as=APIGroupDiscoveryList`;
    const accept = [aggregated('v2'), aggregated('v2beta1'), 'application/json'].join(',');
    const { items, groups } = await this.request('GET', '/apis', { accept });
    const found = (items ?? groups).find((item) => (item.metadata ?? item).name === group);
    return (found?.versions ?? []).filter(({ freshness }) => freshness !== 'Stale').map((v) => v.version);
  }

  close() {
    this.#agent.destroy();
  }

  async #write(method, contentType, as, ref, body, { subresource, dryRun, force } = {}) {
    const query = new URLSearchParams({ fieldManager: as });
    if (dryRun) query.set('dryRun', 'All');
    if (force) query.set('force', 'true');
    const path = `${await this.path(ref)}${subresource ? `/${subresource}` : ''}?${query}`;
    return this.request(method, path, { body, contentType });
  }

  async #resource(apiVersion, kind) {
    const key = `${apiVersion} ${kind}`;
    if (!this.#resources.has(key)) {
      const list = await this.request('GET', groupPath(apiVersion)).catch(unlessMissing);
      for (const resource of list?.resources ?? []) {
        if (!resource.name.includes('/')) this.#resources.set(`${apiVersion} ${resource.kind}`, resource);
      }
    }
    return this.#resources.get(key);
  }
}

const groupPath = (apiVersion) => `${apiVersion.includes('/') ? '/apis' : '/api'}/${apiVersion}`;

export function withLastApplied(manifest) {
  const annotations = { ...manifest.metadata.annotations, [LAST_APPLIED]: `${JSON.stringify(manifest)}\n` };
  return { ...manifest, metadata: { ...manifest.metadata, annotations } };
}

function collectionOf(ref) {
  return { apiVersion: ref.apiVersion, kind: ref.kind, namespace: (ref.metadata ?? ref).namespace };
}

/** For `.catch()`: turns a 404 into undefined. */
export function unlessMissing(error) {
  if (error.status !== 404) throw error;
}
