import { inDomains, ofType, type Guard } from './guard.js';

const IDENTITY_DOMAINS = ['eks.amazonaws.com', 'iam.gke.io', 'azure.workload.identity'];

export const identityGuard = {
  name: 'identity',
  holds: "A ServiceAccount's `imagePullSecrets` and cloud identity",
  reason: 'pods would lose their cloud identity or registry access',
  asksIntent: true,
  byPath: [
    { on: ofType('ServiceAccount'), at: ({ names }) => names[0] === 'imagePullSecrets' },
    { on: ofType('ServiceAccount'), at: ({ mark }) => inDomains(mark, IDENTITY_DOMAINS) },
  ],
} as const satisfies Guard;
