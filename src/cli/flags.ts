import { Args, Errors, Flags, type Interfaces } from '@oclif/core';
import { UsageError } from '../errors.js';
import { FORMATS, type Format } from '../report/formats/formats.js';

const repeated = { multiple: true, multipleNonGreedy: true } as const;
const textFlag = (helpValue: string, summary: string) => Flags.string({ helpValue, summary });
const listFlag = (helpValue: string, summary: string, char?: 'n') =>
  Flags.string({ ...repeated, helpValue, summary, char });
const switchFlag = (summary: string) => Flags.boolean({ summary });
// Without ignoreStdin, oclif would fill a missing argument from standard input.
const optionalArg = (description: string) => Args.string({ description, ignoreStdin: true });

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

export function inGroup<F extends Record<string, { helpGroup?: string }>>(helpGroup: string, flags: F): F {
  for (const flag of Object.values(flags)) flag.helpGroup = helpGroup;
  return flags;
}

/** Copies of the flags that most runs need, which help then lists before the groups. */
export function listedFirst<F extends Record<string, object>, Name extends keyof F>(
  flags: F,
  ...names: Name[]
) {
  const copies = names.map((name) => [name, { ...flags[name], helpGroup: undefined }]);
  return Object.fromEntries(copies) as Pick<F, Name>;
}

export const scopeArg = {
  scope: optionalArg('TYPE[,TYPE]... or TYPE/NAME...; by default every type'),
};

export const journalArg = {
  journal: optionalArg("a run's id, or its journal file; by default this machine's latest run"),
};

export const namespaceFlag = {
  namespace: listFlag('NAME', "Namespace; by default the context's.", 'n'),
};

export const scopeFlags = inGroup('scope', {
  ...namespaceFlag,
  'all-namespaces': Flags.boolean({ char: 'A', summary: 'Every namespace, and cluster-scoped objects.' }),
  selector: Flags.string({ char: 'l', helpValue: 'SELECTOR', summary: 'Label selector, as in kubectl.' }),
  'exclude-namespace': listFlag('NAME', 'Leave out this namespace.'),
  'exclude-type': listFlag('TYPE', 'Leave out this type, such as secrets.'),
  app: textFlag(
    'KIND/NAMESPACE/NAME',
    'Only the objects of this Kustomization, HelmRelease, Application or Helm `release`; in every namespace unless -n is given.',
  ),
});

export const journalConfigFlag = {
  config: textFlag('FILE', 'The config file, for its journals.namespace; by default $FIELDMEND_CONFIG.'),
};

export const policyFlags = inGroup('policy', {
  config: textFlag('FILE', "The team's standing decisions; by default $FIELDMEND_CONFIG."),
  to: textFlag('MANAGER', 'The deployer, by its manager name; by default found from each object.'),
  'force-conflicts': switchFlag('The deployer forces its server-side applies, so they meet no conflict.'),
  from: listFlag('NAME_OR_GLOB', 'Treat this manager as a former deployer, and remove its leftovers.'),
  'take-edits': switchFlag('Also remove hand edits that the deployer does not declare.'),
  orphans: switchFlag('Also remove fields that nobody owns.'),
  'relabel-versions': switchFlag('Also move entries off old API versions that are still served.'),
  unprotect: listFlag('RULE', 'Turn off one guard, such as replicas.'),
  keep: listFlag('[KIND:]PATH', 'Keep this field, which would be removed.'),
  take: listFlag('[KIND:]PATH', 'Remove this field, which would be kept or left.'),
});

export const sourceFlag = {
  source: listFlag(
    'PATH',
    'The rendered manifests that will be deployed: a file, a folder, or - for standard input.',
  ),
};

export const appSourceFlags = inGroup('manifests', {
  argocd: switchFlag("Take each Application's manifests from Argo CD, with your argocd login."),
  repo: listFlag(
    'DIR',
    'Render each Kustomization and Application from this Git checkout, with flux or argocd.',
  ),
  branch: Flags.string({
    helpValue: 'NAME',
    dependsOn: ['repo'],
    summary: 'The branch that the checkout stands for, if the apps follow several.',
  }),
});

export const baselineFlag = {
  baseline: textFlag(
    'FILE',
    'An earlier JSON report. What it has already is `known`, and needs no attention.',
  ),
};

export const deletionFlags = inGroup('deletions', {
  remove: textFlag(
    'KIND/NAMESPACE/NAME',
    'Check what uninstalling this Helm `release`, or deleting this app, would delete.',
  ),
  complete: switchFlag('The files are all the manifests of --app, so what they lack leaves it.'),
  'allow-delete': listFlag(
    'TYPE/[NAMESPACE/]NAME',
    'Accept the deletion of this object, and of all that it takes along.',
  ),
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
  kubeconfig: textFlag('FILE', 'The kubeconfig; by default $KUBECONFIG, then ~/.kube/config.'),
  context: textFlag('NAME', 'The context; by default the current one.'),
  'controller-context': textFlag('NAME', 'The context where Argo CD runs, if that is another cluster.'),
  as: textFlag('USER', 'Impersonate this user.'),
  'as-group': listFlag('GROUP', 'Impersonate this group.'),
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
  verbose: Flags.boolean({ char: 'v', summary: 'Log each request and retry to standard error.' }),
});

export const fleetFlags = inGroup('connection', {
  ...connectionFlags,
  context: listFlag('NAME', 'The context; by default the current one. Repeat it for several clusters.'),
  'all-contexts': Flags.boolean({ exclusive: ['context'], summary: 'Every context in the kubeconfig.' }),
});

export const hideValuesFlag = {
  'hide-values': Flags.boolean({
    allowNo: true,
    summary: 'Hide every value. By default tables hide credentials, and Markdown and HTML all free text.',
  }),
};

export function outputFlag(formats: readonly Format[] = FORMATS.filter((format) => format !== 'patch')) {
  return inGroup('output', {
    output: Flags.option({ options: formats })({ char: 'o', default: 'table', summary: 'Output format.' }),
    report: Flags.custom<{ format: Format; path: string }>({
      parse(text) {
        const [, name, path] = /^([^=]*)=(.+)$/s.exec(text) ?? [];
        const format = formats.find((each) => each === name);
        if (format && path) return Promise.resolve({ format, path });
        throw new Errors.CLIError(
          `"${text}" is not FORMAT=FILE, with one of the formats ${formats.join(', ')}.`,
        );
      },
    })({
      ...repeated,
      helpValue: 'FORMAT=FILE',
      summary: 'Also write the report to a file, in this format.',
    }),
    'hide-values': { ...hideValuesFlag['hide-values'] },
  });
}

export const failOnFlag = <Finding extends string>(options: readonly Finding[]) => ({
  'fail-on': Flags.option({ options })({
    ...repeated,
    delimiter: ',',
    helpGroup: 'output',
    summary: 'Exit 1 on these findings; separate several with commas.',
  }),
});

export const allFlag = inGroup('output', {
  all: switchFlag('List every object, also those with nothing to report.'),
});

export const confirmationFlags = {
  'dry-run': switchFlag('Show what would be done, checked by the server, and write nothing.'),
  yes: Flags.boolean({ char: 'y', summary: 'Do not ask. Needed where there is no terminal.' }),
};

export type ScopeFlags = Partial<Interfaces.InferredFlags<typeof scopeFlags>>;
export type PolicyFlags = Partial<
  Interfaces.InferredFlags<typeof policyFlags & typeof sourceFlag & typeof appSourceFlags>
>;
export type ConnectionFlags = Interfaces.InferredFlags<typeof connectionFlags>;
export type FleetFlags = Interfaces.InferredFlags<typeof fleetFlags>;

export const writingFlags = inGroup('writing', {
  now: switchFlag(
    "Delete the leftovers now, in watched waves, and do not wait for the deployer's next apply.",
  ),
  wait: textFlag(
    'DURATION',
    'After a deletion, how long a workload may take to be healthy again; by default 10m. 0 turns health checks off.',
  ),
  wave: Flags.integer({
    helpValue: 'N',
    min: 1,
    summary: 'How many workloads roll at a time for deletions, after the first; by default 3.',
  }),
  'allow-unchecked': switchFlag('Write an object with deletions even where the server cannot dry-run them.'),
  journal: textFlag('FILE', 'Where to record the writes; by default a new file in your data folder.'),
});

export const onlyFlags = {
  only: listFlag(
    'TYPE/NAME',
    "Only this object; with no run named, from this machine's latest that wrote it.",
  ),
  namespace: Flags.string({ char: 'n', helpValue: 'NAME', summary: 'Only objects in this namespace.' }),
};
