// The controllers' own objects, as the unit, end-to-end and compatibility tests need them.

export const KUSTOMIZATION = { apiVersion: 'kustomize.toolkit.fluxcd.io/v1', kind: 'Kustomization' };
export const HELM_RELEASE = { apiVersion: 'helm.toolkit.fluxcd.io/v2', kind: 'HelmRelease' };
export const APPLICATION = { apiVersion: 'argoproj.io/v1alpha1', kind: 'Application' };
export const IN_CLUSTER = 'https://kubernetes.default.svc';

function resourceOf({ apiVersion, kind, metadata: { namespace, name } }) {
  const group = apiVersion.includes('/') ? apiVersion.split('/')[0] : undefined;
  return { group, kind, namespace, name };
}

function fluxApp(type, namespace, name, objects, spec) {
  const entries = objects.map(resourceOf).map(({ group = '', kind, namespace = '', name }) => ({
    id: [namespace, name.replaceAll(':', '__'), group, kind].join('_'),
  }));
  return {
    ...type,
    metadata: { namespace, name },
    spec: { interval: '10m0s', ...spec },
    status: { inventory: { entries } },
  };
}

export const kustomization = (namespace, name, objects, spec = {}) =>
  fluxApp(KUSTOMIZATION, namespace, name, objects, spec);

export const helmRelease = (namespace, name, objects, spec = {}) =>
  fluxApp(HELM_RELEASE, namespace, name, objects, spec);

export function application(namespace, name, objects, spec = {}, status = {}) {
  return {
    ...APPLICATION,
    metadata: { namespace, name },
    spec: {
      destination: { server: IN_CLUSTER },
      syncPolicy: { syncOptions: ['ServerSideApply=true'] },
      ...spec,
    },
    status: { resources: objects.map(resourceOf), ...status },
  };
}
