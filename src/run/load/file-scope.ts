import { UsageError } from '../../errors.js';
import { matchTypes, parseScopeArgs, type Scope, type ScopeArg, type TypeNames } from '../../kube/index.js';
import { parseLabelSelector } from '../../model/object/label-selector.js';
import type { KubeObject } from '../../model/object/object.js';
import { typeNamesOf } from '../../model/object/type-names.js';
import { someOf } from '../../model/text/words.js';
import { didYouMean } from '../../spelling.js';

export interface FileScope {
  namesObjects: boolean;
  /** Must be asked about every object read. */
  includes(object: KubeObject): boolean;
  /** Once all are read: the named objects that were not there. An absent type or namespace is a UsageError. */
  missing(): string[];
}

interface KnownType {
  names: TypeNames;
  askedBy: ScopeArg[];
  excluded: boolean;
}

/** The scope flags as a filter. There is no context to supply a namespace, so the default is all of them. */
export function fileScope(scope: Scope): FileScope {
  const args = parseScopeArgs(scope.args);
  const excludedTypes = scope.excludeTypes.flatMap((list) => list.split(',')).filter(Boolean);
  const namespaces = scope.allNamespaces ? [] : scope.namespaces;
  const matchesLabels = parseLabelSelector(scope.selector ?? '');
  if (!matchesLabels) {
    throw new UsageError(
      `The selector "${scope.selector ?? ''}" is not valid.`,
      "Write it as for kubectl, such as -l 'app=web,tier in (a,b),!canary'.",
    );
  }

  const types = new Map<string, KnownType>();
  const seenNamespaces = new Set<string>();
  const found = new Set<ScopeArg>();

  function typeOf(object: KubeObject): KnownType {
    const key = `${object.apiVersion} ${object.kind}`;
    const known = types.get(key);
    if (known) return known;
    const names = typeNamesOf(object);
    const answersTo = (word: string) => matchTypes(word, [names]).length > 0;
    const askedBy = args.filter(({ type }) => answersTo(type));
    const type = { names, askedBy, excluded: excludedTypes.some(answersTo) };
    types.set(key, type);
    return type;
  }

  return {
    namesObjects: args.some(({ name }) => name !== undefined),

    includes(object) {
      const { name, namespace, labels = {} } = object.metadata;
      const { askedBy, excluded } = typeOf(object);
      const home = object.kind === 'Namespace' && object.apiVersion === 'v1' ? name : namespace;
      if (home) seenNamespaces.add(home);

      // As on a cluster, -n covers a cluster-scoped object only if its type is named.
      if (namespaces.length > 0 && !(namespace ? namespaces.includes(namespace) : args.length > 0))
        return false;
      const asking = askedBy.filter((arg) => arg.name === undefined || arg.name === name);
      if (args.length > 0 && asking.length === 0) return false;
      for (const arg of asking) found.add(arg);
      return !excluded && !(home && scope.excludeNamespaces.includes(home)) && matchesLabels(labels);
    },

    missing() {
      // An empty result would make a typo read as "all clean".
      const known = [...types.values()];
      const absentType = args.find((arg) => !known.some(({ askedBy }) => askedBy.includes(arg)));
      if (absentType) {
        const kinds = known.map(({ names }) => names.singular);
        throw notInFiles(`of type "${absentType.type}"`, absentType.type, kinds);
      }
      const absentNamespace = namespaces.find((name) => !seenNamespaces.has(name));
      if (absentNamespace !== undefined && (seenNamespaces.size > 0 || found.size === 0)) {
        throw notInFiles(`in namespace "${absentNamespace}"`, absentNamespace, seenNamespaces);
      }
      return args.flatMap((arg) =>
        arg.name === undefined || found.has(arg) ? [] : `${arg.type}/${arg.name}`,
      );
    },
  };
}

function notInFiles(what: string, word: string, present: Iterable<string>): UsageError {
  const names = [...new Set(present)].sort();
  const some = someOf(names, 10);
  return new UsageError(
    `The files hold no object ${what}.`,
    `${didYouMean(word, names)}They have: ${some || 'none'}.`,
  );
}
