import { describe, expect, it } from 'vitest';
import { apiVersionOf } from '../../src/kube/discovery/discovery.js';
import { selectTypes } from '../../src/kube/discovery/scope-types.js';
import { scopeOf } from './fixtures.js';

const type = (group, kind, more = {}) => ({
  group,
  version: 'v1',
  versions: ['v1', 'v1beta1'],
  kind,
  plural: `${kind.toLowerCase()}s`,
  singular: kind.toLowerCase(),
  shortNames: [],
  categories: [],
  namespaced: true,
  verbs: ['list', 'patch'],
  ...more,
});

const discovery = {
  types: [
    type('', 'Service', { shortNames: ['svc'], categories: ['all'] }),
    type('', 'Event'),
    type('', 'Node', { namespaced: false }),
    type('', 'Binding', { verbs: ['create'] }),
    type('apps', 'Deployment', { shortNames: ['deploy', 'widget'], categories: ['all'] }),
    type('serving.knative.dev', 'Service'),
    type('example.com', 'Widget'),
    type('example.com', 'Event'),
  ],
  gaps: [{ resource: 'metrics.k8s.io/v1beta1', message: 'down' }],
};

function select(args, more = {}) {
  const { selections, gaps } = selectTypes(
    discovery,
    scopeOf({ args: args.split(' ').filter(Boolean), ...more }),
  );
  const described = selections.map(({ type, names = [] }) =>
    [apiVersionOf(type), type.kind, ...names].join(' '),
  );
  return [...described, ...gaps.map(() => 'gap')].join(', ');
}

describe('selectTypes', () => {
  it.each([
    ['DEPLOY', 'apps/v1 Deployment'],
    ['deploy,Deployment,deployments.apps,deploy.v1.apps', 'apps/v1 Deployment'],
    ['deployments.v1beta1.apps', 'apps/v1beta1 Deployment'],
    ['services', 'v1 Service'],
    ['services.v1.', 'v1 Service'],
    ['service.serving', 'serving.knative.dev/v1 Service'],
    ['widget', 'example.com/v1 Widget'],
    ['events', 'v1 Event'],
    ['nodes', 'v1 Node'],
    ['svc,deploy a b a', 'v1 Service a b, apps/v1 Deployment a b'],
    ['svc/a deploy/B service/a svc/c.d', 'v1 Service a c.d, apps/v1 Deployment B'],
    ['all', 'v1 Service, apps/v1 Deployment, gap'],
    ['pods.metrics.k8s.io', 'gap'],
    ['pods.v1beta1.metrics.k8s.io,svc', 'v1 Service, gap'],
  ])('reads %j', (args, expected) => {
    expect(select(args)).toBe(expected);
  });

  it('covers every mendable type but Events, and cluster-scoped ones only with -A', () => {
    const namespaced =
      'apps/v1 Deployment, serving.knative.dev/v1 Service, example.com/v1 Widget, example.com/v1 Event';
    expect(select('')).toBe(`v1 Service, ${namespaced}, gap`);
    expect(select('', { allNamespaces: true })).toBe(`v1 Service, v1 Node, ${namespaced}, gap`);
  });

  it('excludes types, and whole groups along with their gaps', () => {
    const excludeTypes = ['svc,deploy', '*.example.com', '*.metrics.k8s.io', '*.absent.io'];
    expect(select('', { excludeTypes })).toBe('serving.knative.dev/v1 Service');
  });

  it.each([
    ['svc/a deploy', /"deploy" is not of the form TYPE\/NAME/],
    ['svc/a/b', /TYPE\/NAME/],
    ['svc/', /TYPE\/NAME/],
    ['svc/..', /cannot be an object's name/],
    [',', /names no type/],
    ['bindings', /cannot be listed and patched/],
    ['deploy.v9.apps', /no type "deploy.v9.apps", unless it is in metrics.k8s.io/],
  ])('refuses %j', (args, message) => {
    expect(() => select(args)).toThrow(message);
  });

  it('suggests a spelling, for an excluded type too', () => {
    const suggestion = expect.objectContaining({
      suggestion: expect.stringContaining('Did you mean "deployments"?'),
    });
    expect(() => select('deploymnets')).toThrow(suggestion);
    expect(() => select('', { excludeTypes: ['deploymnets'] })).toThrow(suggestion);
  });
});
