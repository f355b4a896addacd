import { crdOf } from '../../objects.js';
import { big, each, metadataInjections, metadataTraits, named, spec } from './fragments.js';

const string = { type: 'string' };
const integer = { type: 'integer' };
const object = (properties, more) => ({ type: 'object', properties, ...more });
const keyedList = (keys, item) => ({
  type: 'array',
  'x-kubernetes-list-type': 'map',
  'x-kubernetes-list-map-keys': keys,
  items: item,
});
const machineSpec = object({
  model: string,
  serial: { type: 'integer', format: 'int64' },
  mode: { ...string, default: 'auto' },
  limits: object({ cpu: integer, memory: integer }),
  retry: object({ times: { ...integer, default: 3 }, pause: integer }, { default: {} }),
  window: object({ from: integer, until: integer }, { nullable: true }),
  login: object({ user: string, realm: string }, { required: ['user'] }),
  tags: { type: 'array', 'x-kubernetes-list-type': 'set', items: string },
  steps: { type: 'array', items: object({ name: string, run: string }) },
  match: { type: 'object', 'x-kubernetes-map-type': 'atomic', additionalProperties: string },
  zones: { type: 'object', additionalProperties: object({ weight: integer, drained: { type: 'boolean' } }) },
  values: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
  parts: keyedList(
    ['name'],
    object(
      {
        name: string,
        weight: integer,
        finish: { ...string, default: 'matt' },
        slots: keyedList(
          ['id', 'side'],
          object({ id: integer, side: { ...string, default: 'left' }, note: string }, { required: ['id'] }),
        ),
      },
      { required: ['name'] },
    ),
  ),
});

const MACHINE = { apiVersion: 'histories.example.com/v1', kind: 'Machine' };
export const MACHINE_CRD = crdOf(MACHINE, { schemaOf: () => object({ spec: machineSpec }) });

const part = (name, ...variants) => variants.map((fields) => spec({ parts: [{ name, ...fields }] }));
export const machine = {
  ...MACHINE,
  base: spec({ model: 'm1' }),
  traits: {
    ...metadataTraits,
    serial: each('serial', big('9007199254740993'), big('9223372036854775807'), 0),
    mode: each('mode', 'auto', 'manual'),
    limits: each('limits', {}, { cpu: 1 }, { cpu: 2, memory: 4 }),
    retry: each('retry', {}, { times: 5 }, { pause: 1 }),
    window: each('window', {}, { from: 1, until: 2 }, null),
    login: each('login', { user: 'a' }, { user: 'a', realm: 'b' }),
    tags: each('tags', [], ['a', 'b'], ['b', '<c> & "d"']),
    steps: each('steps', [], [{ name: 'a', run: 'x' }, { name: 'b' }], [{ name: 'b' }]),
    match: each('match', {}, { a: '1' }, { a: '1', b: '2' }),
    zones: each('zones', {}, { east: {} }, { east: { weight: 1 }, west: { weight: 2 } }),
    image: each(
      'values',
      {},
      { image: {} },
      { image: { tag: 'v1' } },
      { image: { tag: 'v1', pull: { always: true } } },
    ),
    nothing: each('values', { unset: null }, { unset: 1 }, { image: { tag: null } }),
    awkward: each('values', { 'a/b~c': 1.5, 'x.y': [1, { z: 2 }] }, named('__proto__', { '': false }), {
      '.': [],
    }),
    gear: [...part('gear', {}, { weight: 1, finish: 'gloss' }), spec({ parts: [] })],
    belt: part('<belt> "b"', { weight: 2 }),
    left: part('frame', { slots: [{ id: 1 }] }, { slots: [{ id: 1, note: 'n' }, { id: 2 }] }, { slots: [] }),
    right: part('frame', { slots: [{ id: 1, side: 'right' }] }),
  },
  injections: [
    ...metadataInjections,
    ...each('values', { image: { digest: 'sha' } }, { injected: { by: 'operator' } }),
    ...each('zones', { west: { drained: true } }),
    ...each('limits', { memory: 4 }, {}),
    ...each('login', { realm: 'b' }),
    ...each('tags', ['operated']),
    ...part('gear', { slots: [{ id: 9 }] }),
    ...part('spare', {}),
  ],
};
