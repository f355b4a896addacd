import { KUBECTL_APPLY, KUBECTL_NAMES } from '../compare/index.js';
import { has } from '../model/fieldset/set.js';
import { LAST_APPLIED_PATH } from '../model/object/last-applied.js';
import type { Entry } from '../model/ownership/entry.js';
import { matchesGlob } from '../model/text/glob.js';
import { RECONCILES, type Deployer } from './deployer.js';
import { helm } from './helm/helm.js';
import { lastAppliedTo } from './last-applied.js';

// Deployers whose name on an entry proves nothing, since scripts patch under the same names. The user or the evidence
// says that one deploys the object, and its name then tells how it behaves.

/** These never send a server-side apply. */
const ONLY_CLIENT_SIDE = [
  KUBECTL_APPLY,
  'kubectl-create',
  'kubectl-replace',
  'HashiCorp',
  'pulumi-kubernetes',
];

/** The name changes with the provider's version. */
const TERRAFORM_HELM = 'terraform-provider-helm*';

type Traits = Partial<Pick<Deployer, 'forces' | 'prunes' | 'nextApply' | 'addsOnlyMarks'>>;

const KUBECTL = { nextApply: 'your next `kubectl apply`', addsOnlyMarks: true } as const;
/** It applies only when its own plan has a change, and even then may not prune. */
const TERRAFORM: Traits = { nextApply: 'your next `terraform apply`', prunes: 'never' };

const TRAITS: [glob: string, traits: Traits][] = [
  ['kubectl', KUBECTL],
  [KUBECTL_APPLY, KUBECTL],
  ['Terraform', { ...TERRAFORM, addsOnlyMarks: true }],
  ['HashiCorp', TERRAFORM],
  [TERRAFORM_HELM, TERRAFORM],
  ['pulumi-kubernetes*', { nextApply: 'your next `pulumi up`' }],
  ['eks', { nextApply: "the add-on's next update" }],
  ['tanka', { nextApply: 'your next `tk apply`' }],
  ['kluctl', { nextApply: 'your next `kluctl deploy`' }],
  ['kro.run/applyset', RECONCILES],
  ['provider-kubernetes/*', RECONCILES],
];

const NO_MARKS = /(?!)/;

function traitsOf(manager: string): Traits | undefined {
  return TRAITS.find(([glob]) => matchesGlob(glob, manager))?.[1];
}

export function serverSideApplier(manager: string): Deployer {
  return {
    manager,
    marks: NO_MARKS,
    sharesObjects: true,
    prunes: 'at-next-deploy',
    nextApply: `the next apply by ${manager}`,
    ...traitsOf(manager),
  };
}

/** kubectl, or a program that embeds it. `writer` owns the last-applied annotation, or is about to. */
export function clientSideApplier(writer: string): Deployer {
  const isKubectl = KUBECTL_NAMES.includes(writer);
  const manager = isKubectl ? KUBECTL_APPLY : writer;
  return {
    ...serverSideApplier(manager),
    clientSide: {
      managers: [...new Set([manager, writer])],
      cure: isKubectl ? 'deploy it with `kubectl apply --server-side`' : 'switch that to server-side apply',
      always: true,
    },
    recorded(object) {
      const last = lastAppliedTo(object);
      return last && { basis: 'last-applied', last };
    },
  };
}

/** A `kubectl apply` that the user has typed, under any field manager. */
export function typedKubectl(manager: string, isServerSide: boolean): Deployer {
  if (!isServerSide) return { ...clientSideApplier(manager), ...KUBECTL };
  const takeover = { by: 'kubectl', always: true, takes: isClientSideApply } as const;
  return { manager, marks: NO_MARKS, sharesObjects: true, prunes: 'at-next-deploy', ...KUBECTL, takeover };
}

/** Whether the entry is that of a client-side apply, which kubectl and Argo CD take over when they switch. */
export function isClientSideApply({ operation, fields }: Entry): boolean {
  return operation === 'Update' && has(fields, LAST_APPLIED_PATH);
}

/** Helm inside another program. `writers` are the object's other managers, which may hold its earlier names. */
export function embeddedHelm(manager: string, writers: string[] = []): Deployer {
  const isSameProgram = (name: string) => [name, manager].every((each) => matchesGlob(TERRAFORM_HELM, each));
  return {
    ...helm,
    manager,
    nextApply: `the next upgrade by ${manager}`,
    ...traitsOf(manager),
    clientSide: {
      managers: [...new Set([manager, ...writers.filter(isSameProgram)])],
      cure: 'upgrade the release server-side, which needs Helm 4',
    },
  };
}

export function isOnlyClientSide(manager: string): boolean {
  return ONLY_CLIENT_SIDE.includes(manager);
}
