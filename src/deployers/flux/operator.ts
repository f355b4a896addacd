import type { Deployer } from '../deployer.js';
import { KUBECTL_TAKEOVER } from './flux.js';

export const fluxOperator: Deployer = {
  manager: 'flux-operator',
  marks: /^((resourceset\.)?fluxcd\.controlplane\.io\/name(space)?|app\.kubernetes\.io\/managed-by)$/,
  atWork: (type) => /^fluxcd\.controlplane\.io\//.test(type) && ['flux-operator'],
  takeover: KUBECTL_TAKEOVER,
};
