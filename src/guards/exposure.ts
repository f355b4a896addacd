import { ALLOCATED, isAllocated } from '../forecast/index.js';
import { has, setOf } from '../model/fieldset/set.js';
import { inDomains, ofType, type Guard } from './guard.js';

const EXPOSING_FIELDS = /^(type|loadBalancer.*|externalIPs|externalTrafficPolicy|healthCheckNodePort)$/;
const LOAD_BALANCER_DOMAINS = [
  'service.kubernetes.io',
  'service.alpha.kubernetes.io',
  'service.beta.kubernetes.io',
  'cloud.google.com',
  'gke.io',
  'oraclecloud.com',
  'kubernetes.digitalocean.com',
  'kubernetes.civo.com',
  'metallb.io',
  'metallb.universe.tf',
  'cilium.io',
  'io.cilium',
  'kube-vip.io',
];

export const exposureGuard = {
  name: 'exposure',
  holds:
    "A Service's type, load balancer settings and annotations, external addresses, and a node port that would be drawn anew; external-dns annotations; the mark of a default StorageClass or IngressClass",
  reason: 'an address, DNS name or default class that others rely on would be given up',
  asksIntent: true,
  byPath: [
    { on: ofType('Service'), at: ({ spec }) => EXPOSING_FIELDS.test(spec) },
    {
      on: ofType('Service'),
      at: ({ names, mark }) => names[1] === 'annotations' && setsUpLoadBalancer(mark),
    },
    { at: ({ mark }) => /^external-dns\.[^/]*\//.test(mark) },
    {
      on: ofType('StorageClass.storage.k8s.io', 'IngressClass.networking.k8s.io'),
      at: ({ mark }) => mark.endsWith('/is-default-class'),
    },
  ],
  recognises: ({ live, path }) => isAllocated(live, path),
  byForecast({ leftovers }, { changes }) {
    const drawn = setOf(changes.filter(({ to }) => to === ALLOCATED).map(({ path }) => path));
    return leftovers.filter((path) => has(drawn, path));
  },
} as const satisfies Guard;

function setsUpLoadBalancer(key: string): boolean {
  return inDomains(key, LOAD_BALANCER_DOMAINS) || /load-?balancer/i.test(key);
}
