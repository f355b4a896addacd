import { fieldPath, startsWith, type Path } from '../model/fieldset/path.js';
import { resolve, resolves } from '../model/fieldset/resolve.js';
import { has, setOf } from '../model/fieldset/set.js';
import { groupOf, type KubeObject } from '../model/object/object.js';
import { isBuiltIn } from '../model/ownership/versions.js';
import { inDomains, ofType, type FieldNames, type Guard } from './guard.js';

const EGRESS = fieldPath('spec', 'egress');
const POLICY_TYPES = fieldPath('spec', 'policyTypes');

/** Those of the ingress controllers, and of the platforms that do the same job. */
const INGRESS_DOMAINS =
  /(^|\.)(ingress\.kubernetes\.io|ingress\.k8s\.aws|nginx\.(org|com)|haproxy\.(org|com)|haproxy-ingress\.github\.io|traefik\.io|konghq\.com|projectcontour\.io|gke\.io|gcp\.kubernetes\.io|cloud\.google\.com|cilium\.io|apisix\.apache\.org|pomerium\.io|openshift\.io|zalando\.org|kubernetes\.io)$/;
/** Controllers spell these in many ways, and a middleware, plugin or snippet can do any of them. */
const PROTECTING_WORDS =
  /auth|satisfy|jwt|oidc|(white|allow|deny|black|block)[-_]?list|source-range|cidrs|secur|owasp|\bca\b|crt|waf|shield|protect|ssl|tls|https|hsts|cert|backend-protocol|protocols|allow-http|scheme|listen-ports|entrypoints|middlewares|plugin|snippet|polic(y|ies)|allowed_|filter|FrontendConfig/i;

export const protectionGuard = {
  name: 'protection',
  holds:
    "An Ingress's `tls`, and its authentication, allow-list and TLS annotations; any `securityContext`; `automountServiceAccountToken`; a NetworkPolicy's egress rules, where the `Egress` type would outlast them",
  reason: 'authentication, encryption or isolation that is in force would change',
  asksIntent: true,
  byPath: [
    {
      on: ofType('Ingress.networking.k8s.io', 'Route.route.openshift.io'),
      at: ({ spec, names, mark }) => spec === 'tls' || (names[1] === 'annotations' && protectsIngress(mark)),
    },
    // As a leaf of a built-in type it is empty, which is the server's default for a pod.
    { at: ({ names }) => isInSpec(names) && names.slice(0, -1).some(isSecurityContext) },
    {
      on: ({ apiVersion }) => !isBuiltIn(apiVersion),
      at: ({ names }) => isInSpec(names) && isSecurityContext(names.at(-1)),
    },
    { at: ({ names }) => names[0] !== 'data' && names.at(-1) === 'automountServiceAccountToken' },
  ],
  recognises: ({ live, path }) => live.kind === 'NetworkPolicy' && startsWith(path, EGRESS),
  byForecast: ({ leftovers }, { result, declared }) => strandingEgress(result, leftovers, declared),
} as const satisfies Guard;

const isInSpec = ([top]: FieldNames['names']) => top === 'spec' || top === 'template';
const isSecurityContext = (name: string | undefined) => /^(pod|container)?securityContext$/i.test(name ?? '');

function protectsIngress(key: string): boolean {
  const [domain = '', name = ''] = key.split('/');
  if (inDomains(key, ['cert-manager.io'])) return true;
  return INGRESS_DOMAINS.test(domain) && PROTECTING_WORDS.test(name);
}

/** A NetworkPolicy's egress rules, if the `Egress` type that they implied would outlast them and deny all traffic. */
function strandingEgress(result: KubeObject, leftovers: readonly Path[], declared: readonly Path[]): Path[] {
  if (result.kind !== 'NetworkPolicy' || groupOf(result.apiVersion) !== 'networking.k8s.io') return [];
  const types = resolve(result, POLICY_TYPES);
  const deniesAll = Array.isArray(types) && types.includes('Egress') && !resolves(result, EGRESS);
  if (!deniesAll || has(setOf(declared), POLICY_TYPES)) return [];
  return leftovers.filter((path) => startsWith(path, EGRESS));
}
