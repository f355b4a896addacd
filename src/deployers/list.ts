import { groupOf, type ObjectType } from '../model/object/object.js';
import { argoCd } from './argocd/argocd.js';
import type { Deployer } from './deployer.js';
import { helmController } from './flux/helm-release.js';
import { kustomizeController } from './flux/kustomization.js';
import { fluxOperator } from './flux/operator.js';
import { configSync, rancherFleet } from './generic.js';
import { helm } from './helm/helm.js';

export const DEPLOYERS: readonly Deployer[] = [
  kustomizeController,
  helmController,
  fluxOperator,
  argoCd,
  configSync,
  rancherFleet,
  helm,
];

const BY_MANAGER = new Map(DEPLOYERS.map((deployer) => [deployer.manager, deployer]));

export function deployerNamed(manager: string | undefined): Deployer | undefined {
  return BY_MANAGER.get(manager ?? '');
}

/** A deployer's next apply in its own words, such as "your next `helm upgrade`", where only its name is at hand. */
export function nextApplyBy(manager: string | undefined): string {
  return deployerNamed(manager)?.nextApply ?? "the deployer's next apply";
}

/** Whether objects of this type are some deployer's apps. */
export function isAppType({ apiVersion, kind }: ObjectType): boolean {
  return DEPLOYERS.some(({ apps }) => apps?.kind === kind && apps.group === groupOf(apiVersion));
}
