import { UsageError } from '../../errors.js';
import type { Destination, NamedDestination } from './cluster.js';
import {
  flagsAimedAt,
  named,
  names,
  parseCommandLine,
  valueOf,
  without,
  type CommandLine,
  type Flag,
} from './command-line.js';
import { withInputAsDash } from './runner.js';

// The flags of `helm install` and `helm upgrade`, in Helm 3 and 4.

/** The value of `--wait` is optional, and so needs its `=`. */
const SWITCHES = names(`
  atomic cleanup-on-fail create-namespace debug dependency-update devel disable-openapi-validation enable-dns force
  force-conflicts force-replace generate-name help hide-notes hide-secret insecure-skip-tls-verify install
  kube-insecure-skip-tls-verify no-hooks pass-credentials plain-http recreate-pods render-subchart-notes replace
  reset-then-reuse-values reset-values reuse-values rollback-on-failure skip-crds skip-schema-validation take-ownership
  verify wait wait-for-jobs`);

const WITH_VALUE = names(`
  burst-limit ca-file cert-file color colour content-cache description history-max key-file keyring kube-apiserver
  kube-as-group kube-as-user kube-ca-file kube-context kube-tls-server-name kube-token kubeconfig labels name-template
  namespace output password post-renderer post-renderer-args qps registry-config repo repository-cache
  repository-config set set-file set-json set-literal set-string timeout username v values version`);

/** Those that `helm show` needs to find the same chart. */
export const CHART_FLAGS = names(`
  ca-file cert-file content-cache devel insecure-skip-tls-verify key-file keyring pass-credentials password plain-http
  registry-config repo repository-cache repository-config username verify version`);

export const VALUE_FLAGS = names('set set-file set-json set-literal set-string values');

const DESTINATION_FLAGS = ['kubeconfig', 'kube-context', 'namespace', 'kube-as-user', 'kube-as-group'];
/** The output is fieldmend's to choose, and debugging prints the chart's values. */
const OUTPUT_FLAGS = ['output', 'debug', 'v', 'color', 'colour'];

export function parseHelm(words: string[]): CommandLine {
  const line = parseCommandLine(words, {
    title: 'Helm',
    verbs: ['install', 'upgrade'],
    shorthands: {
      f: 'values',
      g: 'generate-name',
      h: 'help',
      i: 'install',
      l: 'labels',
      n: 'namespace',
      o: 'output',
      v: 'v',
    },
    takesValue(name, verb) {
      if (name === 'server-side') return verb === 'upgrade';
      return WITH_VALUE.includes(name) ? true : SWITCHES.includes(name) ? false : undefined;
    },
  });
  const [idle] = named(line.flags, ['help', 'hide-secret']);
  if (idle) throw new UsageError(`Helm deploys nothing when it is given --${idle.name}.`, 'Leave it out.');
  return withInputAsDash(line);
}

/** A flag outranks its variable. */
export function destinationOf({ flags }: CommandLine, env = process.env): NamedDestination {
  const groups = named(flags, ['kube-as-group']).map(({ value = '' }) => value);
  return {
    kubeconfig: valueOf(flags, 'kubeconfig'),
    context: valueOf(flags, 'kube-context') ?? env.HELM_KUBECONTEXT,
    namespace: valueOf(flags, 'namespace') ?? env.HELM_NAMESPACE,
    server: valueOf(flags, 'kube-apiserver') ?? env.HELM_KUBEAPISERVER,
    as: valueOf(flags, 'kube-as-user') ?? env.HELM_KUBEASUSER,
    asGroups: groups.length > 0 ? groups : env.HELM_KUBEASGROUPS?.split(',').filter(Boolean),
  };
}

/** The user's flags, aimed at the agreed destination. */
export function flagsFor({ flags }: CommandLine, destination: Destination): Flag[] {
  const spelling = { context: 'kube-context', as: 'kube-as-user', asGroup: 'kube-as-group' };
  return [...flagsAimedAt(destination, spelling), ...without(flags, [...DESTINATION_FLAGS, ...OUTPUT_FLAGS])];
}

/** The variables that `flagsFor` has taken into account, or that would bring back what it leaves out. */
export const SPENT_VARIABLES = names(
  'HELM_KUBECONTEXT HELM_NAMESPACE HELM_KUBEASUSER HELM_KUBEASGROUPS HELM_DEBUG',
);

export function isConnectionFlag({ name }: Flag): boolean {
  return name === 'namespace' || name.startsWith('kube-');
}
