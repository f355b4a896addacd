import { RECONCILES, type Deployer } from '../deployer.js';
import { KUBECTL_TAKEOVER } from './flux.js';
import { asFluxSends } from './zero-values.js';

export const fluxOperator: Deployer = {
  ...RECONCILES,
  manager: 'flux-operator',
  marks: /^((resourceset\.)?fluxcd\.controlplane\.io\/name(space)?|app\.kubernetes\.io\/managed-by)$/,
  atWork: (type) => /^fluxcd\.controlplane\.io\//.test(type) && ['flux-operator'],
  sends: asFluxSends,
  takeover: KUBECTL_TAKEOVER,
};
