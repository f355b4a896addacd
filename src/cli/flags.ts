import { Args, Flags, type Interfaces } from '@oclif/core';
import { UsageError } from '../errors.js';
import { FORMATS, type Format } from '../report/formats/formats.js';

const repeated = { multiple: true, multipleNonGreedy: true } as const;

const MILLISECONDS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** As kubectl reads one: `90s`, `1m30s`, or a bare number of seconds. */
export function parseDuration(text: string): number {
  const spelled = /^\d+$/.test(text) ? `${text}s` : text;
  const parts = [...spelled.matchAll(/(\d+(?:\.\d+)?)(ms|s|m|h)/g)];
  if (parts.length === 0 || parts.map(([part]) => part).join('') !== spelled) {
    throw new UsageError(`"${text}" is not a duration.`, 'Write one such as 30s, 5m or 1h30m.');
  }
  return parts.reduce(
    (total, [, amount, unit = '']) => total + Number(amount) * (MILLISECONDS[unit] ?? 0),
    0,
  );
}

function inGroup<F extends Record<string, { helpGroup?: string }>>(helpGroup: string, flags: F): F {
  for (const flag of Object.values(flags)) flag.helpGroup = helpGroup;
  return flags;
}

// Without ignoreStdin, oclif would fill a missing argument from standard input.
export const scopeArg = {
  scope: Args.string({
    description: 'TYPE[,TYPE]... or TYPE/NAME...; by default every type',
    ignoreStdin: true,
  }),
};

export const journalArg = {
  journal: Args.string({
    description: "the migration's journal; by default the cluster's latest",
    ignoreStdin: true,
  }),
};

export const namespaceFlag = {
  namespace: Flags.string({
    ...repeated,
    char: 'n',
    helpValue: 'NAME',
    summary: "Namespace; by default the context's.",
  }),
};

export const scopeFlags = inGroup('scope', {
  ...namespaceFlag,
  'all-namespaces': Flags.boolean({ char: 'A', summary: 'Every namespace, and cluster-scoped objects.' }),
  selector: Flags.string({ char: 'l', helpValue: 'SELECTOR', summary: 'Label selector, as in kubectl.' }),
  'exclude-namespace': Flags.string({ ...repeated, helpValue: 'NAME', summary: 'Leave out this namespace.' }),
  'exclude-type': Flags.string({
    ...repeated,
    helpValue: 'TYPE',
    summary: 'Leave out this type, such as secrets.',
  }),
  app: Flags.string({
    helpValue: 'KIND/NAMESPACE/NAME',
    summary:
      'Only the objects of this Kustomization, HelmRelease or Application; in every namespace unless -n is given.',
  }),
});

export const policyFlags = inGroup('policy', {
  to: Flags.string({
    helpValue: 'MANAGER',
    summary: 'Who should own the objects; by default the controller that applies them.',
  }),
  from: Flags.string({
    ...repeated,
    helpValue: 'NAME_OR_GLOB',
    summary: 'Treat this manager as an old deployer too.',
  }),
  'take-edits': Flags.boolean({
    summary: 'Also take hand edits that Git does not have, so that they are pruned.',
  }),
  orphans: Flags.boolean({ summary: 'Also take fields that nobody owns.' }),
  'relabel-versions': Flags.boolean({
    summary: 'Also move entries off old API versions that are still served.',
  }),
  unprotect: Flags.string({
    ...repeated,
    helpValue: 'RULE',
    summary: 'Turn off one guard, such as replicas.',
  }),
  keep: Flags.string({
    ...repeated,
    helpValue: '[KIND:]PATH',
    summary: 'Keep this field, which would be pruned.',
  }),
  take: Flags.string({
    ...repeated,
    helpValue: '[KIND:]PATH',
    summary: 'Take this field, which would be kept or left.',
  }),
});

export const sourceFlag = inGroup('policy', {
  source: Flags.string({
    ...repeated,
    helpValue: 'PATH',
    summary: 'Rendered manifests that the controller will apply: a file, a folder, or - for standard input.',
  }),
});

export const fileFlag = {
  filename: Flags.string({
    ...repeated,
    char: 'f',
    helpValue: 'FILE',
    exclusive: ['all-contexts'],
    summary: 'Read a saved dump instead of a cluster: a file, a folder, or - for standard input.',
  }),
};

export const connectionFlags = inGroup('connection', {
  kubeconfig: Flags.string({
    helpValue: 'FILE',
    summary: 'The kubeconfig; by default $KUBECONFIG, then ~/.kube/config.',
  }),
  context: Flags.string({ helpValue: 'NAME', summary: 'The context; by default the current one.' }),
  'controller-context': Flags.string({
    helpValue: 'NAME',
    summary: 'The context where Argo CD runs, if that is another cluster.',
  }),
  as: Flags.string({ helpValue: 'USER', summary: 'Impersonate this user.' }),
  'as-group': Flags.string({ ...repeated, helpValue: 'GROUP', summary: 'Impersonate this group.' }),
  'request-timeout': Flags.string({
    helpValue: 'DURATION',
    default: '60s',
    summary: 'Give up on a request after this long; 0 for never.',
  }),
  concurrency: Flags.integer({
    helpValue: 'N',
    default: 8,
    min: 1,
    summary: 'Requests in flight to one cluster.',
  }),
  qps: Flags.integer({
    helpValue: 'N',
    default: 1000,
    min: 0,
    summary: 'Requests a second to one cluster, at most; 0 for no limit.',
  }),
});

export const fleetFlags = inGroup('connection', {
  ...connectionFlags,
  context: Flags.string({
    ...repeated,
    helpValue: 'NAME',
    summary: 'The context; by default the current one. Repeat it for several clusters.',
  }),
  'all-contexts': Flags.boolean({ exclusive: ['context'], summary: 'Every context in the kubeconfig.' }),
});

export function outputFlag(formats: readonly Format[] = FORMATS.filter((format) => format !== 'patch')) {
  return {
    output: Flags.option({ options: formats })({ char: 'o', default: 'table', summary: 'Output format.' }),
  };
}

export const allFlag = {
  all: Flags.boolean({ summary: 'List every object, also those with nothing to report.' }),
};

export const confirmationFlags = {
  'dry-run': Flags.boolean({ summary: 'Show what would be done, checked by the server, and write nothing.' }),
  yes: Flags.boolean({ char: 'y', summary: 'Do not ask. Needed where there is no terminal.' }),
};

export const journalFlag = {
  journal: Flags.string({
    helpValue: 'FILE',
    summary: 'Where to record the writes; by default a new file in your data folder.',
  }),
};

export const uncheckedFlag = {
  'allow-unchecked': Flags.boolean({
    summary: 'Migrate an object with deletions even where the server cannot dry-run them.',
  }),
};

export type ScopeFlags = Partial<Interfaces.InferredFlags<typeof scopeFlags>>;
export type PolicyFlags = Partial<Interfaces.InferredFlags<typeof policyFlags & typeof sourceFlag>>;
export type ConnectionFlags = Interfaces.InferredFlags<typeof connectionFlags>;
export type FleetFlags = Interfaces.InferredFlags<typeof fleetFlags>;
