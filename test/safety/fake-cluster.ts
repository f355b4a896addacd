// A `Cluster` of ConfigMaps that stores whatever it is sent. It shows what fieldmend asks for and in what order;
// what a server makes of that is for test/e2e.
import { ApiError } from '../../src/kube/errors.js';

const VERBS = ['get', 'list', 'patch'];
const RESOURCES = [
  { name: 'configmaps', kind: 'ConfigMap', namespaced: true, verbs: VERBS },
  { name: 'namespaces', kind: 'Namespace', namespaced: false, verbs: VERBS },
];
const DISCOVERY = {
  '/api': { versions: ['v1'] },
  '/apis': { groups: [] },
  '/api/v1': { resources: RESOURCES },
};

export const refusal = (code, message) => new ApiError({ code, reason: '', message });

/** The fieldsV1 of an entry that owns these leaves. */
export const fieldsOf = (value) =>
  typeof value === 'object'
    ? Object.fromEntries(Object.entries(value).map(([name, part]) => [`f:${name}`, fieldsOf(part)]))
    : {};

export class FakeCluster {
  context = 'fake';
  server = 'https://fake.invalid';
  namespace = 'shop';
  /** Each as `{ name, isDryRun, result }`, once accepted. */
  patches = [];
  /** Sees each patch before it counts. It may throw, change `result`, or `edit` the object. */
  admit = () => undefined;

  constructor(objects) {
    this.objects = Object.fromEntries(objects.map((object) => [object.metadata.name, object]));
  }

  get writes() {
    return this.patches.filter(({ isDryRun }) => !isDryRun);
  }

  /** Someone else's write. */
  edit(name, change) {
    const object = structuredClone(this.objects[name]);
    change(object);
    this.#store(object);
  }

  async request(request) {
    const [, namespace, plural, name] =
      /^\/api\/v1\/namespaces\/([^/]+)(?:\/([^/]+))?(?:\/([^/]+))?$/.exec(request.path) ?? [];
    if (namespace && !plural) return { metadata: { name: namespace, uid: `uid-of-${namespace}` } };
    if (!name) {
      const items = request.path.endsWith('/configmaps') ? Object.values(this.objects) : [];
      return structuredClone(DISCOVERY[request.path] ?? { metadata: {}, items });
    }
    if (plural !== 'configmaps' || !this.objects[name]) throw refusal(404, `${name} not found`);
    return structuredClone(request.method === 'GET' ? this.objects[name] : this.#patch(name, request));
  }

  close() {}

  #patch(name, { body, contentType, query }) {
    const live = structuredClone(this.objects[name]);
    const result = contentType.includes('json-patch')
      ? body.reduce(patched, live)
      : applied(live, body, query.fieldManager);
    const patch = { name, isDryRun: query.dryRun === 'All', result };
    this.admit(patch);
    if (result.metadata.resourceVersion !== this.objects[name].metadata.resourceVersion)
      throw refusal(409, 'the object has been modified');
    this.patches.push(patch);
    return patch.isDryRun ? result : this.#store(result);
  }

  #store(object) {
    object.metadata.resourceVersion = String(Number(object.metadata.resourceVersion) + 1);
    return (this.objects[object.metadata.name] = object);
  }
}

function patched(object, { op, path, value }) {
  const [, ...names] = path.split('/').map((name) => name.replaceAll('~1', '/').replaceAll('~0', '~'));
  const last = names.pop();
  const parent = names.reduce((part, name) => part[name], object);
  if (op === 'remove') delete parent[last];
  else parent[last] = structuredClone(value);
  return object;
}

/** Adds the manifest's keys and the applier's entry. It prunes nothing. */
function applied(live, { data }, manager) {
  const entry = { manager, operation: 'Apply', apiVersion: 'v1', fieldsType: 'FieldsV1' };
  const others = live.metadata.managedFields.filter((each) => each.manager !== manager);
  live.metadata.managedFields = [...others, { ...entry, fieldsV1: fieldsOf({ data }) }];
  return { ...live, data: { ...live.data, ...data } };
}
