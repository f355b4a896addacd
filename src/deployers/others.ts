import { KUBECTL_APPLY, KUBECTL_NAMES } from '../compare/index.js';
import { has } from '../model/fieldset/set.js';
import { LAST_APPLIED_PATH } from '../model/object/last-applied.js';
import type { Entry } from '../model/ownership/entry.js';
import { matchesGlob } from '../model/text/glob.js';
import { RECONCILES, type Deployer } from './deployer.js';
import { KUBECTL_TAKEOVER } from './flux/flux.js';
import { helm } from './helm/helm.js';
import { lastAppliedTo } from './last-applied.js';
import type { Stated } from './stated.js';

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

type Traits = Partial<
  Pick<
    Deployer,
    'isController' | 'forces' | 'prunes' | 'nextApply' | 'marks' | 'addsOnlyMarks' | 'isStrict' | 'takeover'
  >
>;

/** What `--applyset` and `--record` add to a manifest. */
export const KUBECTL_MARKS = {
  applyset: 'applyset.kubernetes.io/part-of',
  record: 'kubernetes.io/change-cause',
};

const anyOf = (keys: string[]) => ({ test: (key: string) => keys.includes(key) });

const KUBECTL = {
  nextApply: 'your next `kubectl apply`',
  marks: anyOf(Object.values(KUBECTL_MARKS)),
  addsOnlyMarks: true,
  isStrict: true,
} as const;
/** It applies only when its own plan has a change, and even then may not prune. */
const TERRAFORM: Traits = { nextApply: 'your next `terraform apply`', prunes: 'never' };

const TRAITS: [glob: string, traits: Traits][] = [
  ['kubectl', KUBECTL],
  [KUBECTL_APPLY, KUBECTL],
  ['Terraform', { ...TERRAFORM, addsOnlyMarks: true }],
  ['HashiCorp', TERRAFORM],
  [TERRAFORM_HELM, TERRAFORM],
  [
    'pulumi-kubernetes*',
    { nextApply: 'your next `pulumi up`', takeover: { ...KUBECTL_TAKEOVER, by: 'Pulumi', first: true } },
  ],
  ['eks', { nextApply: "the add-on's next update", isController: true }],
  ['tanka', { nextApply: 'your next `tk apply`' }],
  ['kluctl', { nextApply: 'your next `kluctl deploy`' }],
  ['kro.run/applyset', RECONCILES],
  ['provider-kubernetes/*', RECONCILES],
];

function traitsOf(manager: string): Traits | undefined {
  return TRAITS.find(([glob]) => matchesGlob(glob, manager))?.[1];
}

export function serverSideApplier(manager: string): Deployer {
  return {
    manager,
    marks: anyOf([]),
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
export function typedKubectl(manager: string, { serverSide, marks = [], isLenient }: Stated): Deployer {
  const traits = { ...KUBECTL, marks: anyOf(marks), isStrict: !isLenient };
  if (!serverSide) return { ...clientSideApplier(manager), ...traits, isController: undefined };
  const takeover = { by: 'kubectl', always: true, takes: isClientSideApply } as const;
  return { manager, sharesObjects: true, prunes: 'at-next-deploy', ...traits, takeover };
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

export const terraformTyped: Deployer = { ...serverSideApplier('HashiCorp'), declaresByUpdate: true };
