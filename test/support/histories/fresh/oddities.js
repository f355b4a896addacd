// What charts do to a manifest: blank values, units, repeated items, numbers as keys, and fields in the wrong place.
import { isMap } from '../../overlay.js';

const QUANTITIES = [0.5, '0.5', '1024Mi', '1000m', '0.1Gi', '1e3', '1.0', 0.0001, 2, 0, '1536Ki'];
const KEYS = ['3.14159265358979', '1.10', '0644', '8080', 'on', '0x1f', '2024-01-02', 'plain'];
const ZEROS = { string: '', integer: 0, number: 0, boolean: false };
/** The fields that real charts most often leave blank. They come up more often than the rest. */
const FAVOURITES = [
  ...[
    'namespace',
    'creationTimestamp',
    'labels',
    'annotations',
    'status',
    'protocol',
    'targetPort',
    'nodePort',
  ],
  ...['clusterIP', 'resources', 'limits', 'requests', 'env', 'value', 'imagePullSecrets', 'imagePullPolicy'],
  ...['serviceAccountName', 'nodeSelector', 'affinity', 'securityContext', 'data', 'stringData', 'apiGroup'],
];

const schemas = new Map();

/** The server's schema of a kind, and a function that follows a reference within it. */
export async function schemaOf(api, { apiVersion, kind }) {
  const path = `/openapi/v3/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion}`;
  if (!schemas.has(path)) schemas.set(path, api.request('GET', path));
  const all = (await schemas.get(path)).components.schemas;
  function follow(schema = {}) {
    const name = (schema.$ref ?? schema.allOf?.[0].$ref)?.split('/').at(-1);
    return name ? { ...all[name], isQuantity: name.endsWith('.Quantity') } : schema;
  }
  const root = Object.entries(all).find(([name]) =>
    name.endsWith(`.${apiVersion.split('/').at(-1)}.${kind}`),
  );
  return { root: root[1], follow };
}

/** A copy of the manifest with one more oddity, which the server may well refuse. */
export function withOddity(manifest, { root, follow }, { pick, chance }) {
  const copy = JSON.parse(JSON.stringify(manifest));
  const [maps, lists] = [[], []];
  (function visit(value, schema) {
    if (Array.isArray(value)) {
      if (value.length > 0) lists.push(value);
      for (const item of value) visit(item, follow(schema.items));
    } else if (isMap(value)) {
      maps.push({ map: value, schema });
      for (const [name, item] of Object.entries(value))
        visit(item, follow(schema.properties?.[name] ?? schema.additionalProperties));
    }
  })(copy, root);

  /** A field that the map lacks, and an odd value for it. */
  function oddField(schema, map = {}) {
    if (!schema.properties) {
      const items = follow(schema.additionalProperties);
      if (items.isQuantity) return { [pick(['cpu', 'memory'])]: pick([...QUANTITIES, null]) };
      // Base64 may be folded over lines.
      return { [pick(KEYS)]: chance(0.6) ? pick(['eA==', 'eHl6\neA==\n']) : oddValue(items) };
    }
    const absent = Object.keys(schema.properties).filter(
      (name) => !(name in map) && name !== 'managedFields',
    );
    const favourites = absent.filter((name) => FAVOURITES.includes(name));
    const name = pick(favourites.length > 0 && chance(0.6) ? favourites : absent);
    return name ? { [name]: oddValue(follow(schema.properties[name])) } : {};
  }

  function oddValue(schema) {
    if (chance(0.25) || schema.format === 'date-time') return null;
    if (schema.isQuantity) return pick(QUANTITIES);
    if (schema.type === 'array') return chance(0.6) ? [] : [oddValue(follow(schema.items))];
    if (schema.type === 'object') return chance(0.4) ? {} : oddField(schema);
    return ZEROS[schema.type] ?? pick(['', 0]);
  }

  if (lists.length > 0 && chance(0.15)) {
    const list = pick(lists);
    const item = pick(list);
    list.push(item?.value === undefined ? item : { ...item, value: 'again' });
  } else {
    const { map, schema } = pick(maps);
    Object.assign(map, schema.properties && chance(0.05) ? { misplaced: 'x' } : oddField(schema, map));
  }
  return copy;
}
