import { RECONCILES, type Deployer } from '../deployer.js';
import { APPLIES_AS_FLUX, KUBECTL_TAKEOVER } from './flux.js';

export const fluxOperator: Deployer = {
  ...RECONCILES,
  manager: 'flux-operator',
  marks: /^((resourceset\.)?fluxcd\.controlplane\.io\/name(space)?|app\.kubernetes\.io\/managed-by)$/,
  atWork: (type) => /^fluxcd\.controlplane\.io\//.test(type) && ['flux-operator'],
  ...APPLIES_AS_FLUX,
  takeover: KUBECTL_TAKEOVER,
};
