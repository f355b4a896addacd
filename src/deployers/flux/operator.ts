import type { Deployer } from '../deployer.js';
import { KUBECTL_TAKEOVER } from './flux.js';

export const fluxOperator: Deployer = {
  manager: 'flux-operator',
  marks: /^((resourceset\.)?fluxcd\.controlplane\.io\/name(space)?|app\.kubernetes\.io\/managed-by)$/,
  worksOn: { managers: ['flux-operator'], kinds: /^fluxcd\.controlplane\.io\// },
  takeover: KUBECTL_TAKEOVER,
};
