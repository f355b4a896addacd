import { UsageError } from '../../errors.js';
import { groupOf } from '../../model/object/object.js';
import { didYouMean } from '../../spelling.js';
import { typeName, type Discovery, type Gap, type ResourceType } from './discovery.js';
import { matchTypes, parseScopeArgs, splitTypeWord, versionNamed } from './scope-syntax.js';

export interface TypeSelection {
  type: ResourceType;
  /** Absent for all of its objects. */
  names?: string[];
}

type TypeScope = Record<'args' | 'excludeTypes', string[]> & { allNamespaces: boolean };

/** The types in a scope, each once, and the broken API groups that could hold more. */
export function selectTypes(discovery: Discovery, scope: TypeScope) {
  const args = parseScopeArgs(scope.args);
  const selections = new Map<string, TypeSelection>();
  const gaps = new Set<Gap>(args.length === 0 ? discovery.gaps : []);

  if (args.length === 0) {
    for (const type of discovery.types) {
      const covered = isMendable(type) && !isEvent(type) && (type.namespaced || scope.allNamespaces);
      if (covered) selections.set(typeName(type), { type });
    }
  }
  for (const { type: word, name } of args) {
    const found = lookUp(word, discovery);
    found.gaps.forEach((gap) => gaps.add(gap));
    const mendable = found.types.filter(isMendable);
    if (mendable.length === 0 && found.gaps.length === 0) {
      if (found.types.length === 0) throw unknownType(word, discovery);
      throw new UsageError(
        `"${word}" cannot be listed and patched.`,
        'Name a type whose objects are stored.',
      );
    }
    for (const type of mendable) {
      const version = versionNamed(word, type) ?? type.version;
      const selection = selections.get(typeName(type)) ?? { type: { ...type, version } };
      if (name !== undefined) selection.names = [...new Set(selection.names).add(name)];
      selections.set(typeName(type), selection);
    }
  }

  for (const word of scope.excludeTypes.flatMap((list) => list.split(',')).filter(Boolean)) {
    const found = lookUp(word, discovery);
    const wholeGroup = word.startsWith('*.');
    // A typo here would read what the user meant to leave out.
    if (!wholeGroup && found.types.length === 0 && found.gaps.length === 0)
      throw unknownType(word, discovery);
    found.types.forEach((type) => selections.delete(typeName(type)));
    if (wholeGroup) found.gaps.forEach((gap) => gaps.delete(gap));
  }
  return { selections: [...selections.values()], gaps: [...gaps] };
}

function lookUp(word: string, discovery: Discovery): Discovery {
  const types = matchTypes(word, discovery.types);
  const { name, qualifier } = splitTypeWord(word);
  // Any group may add to a category.
  if (types.some(({ categories }) => categories.includes(name))) return { types, gaps: discovery.gaps };
  if (types.length > 0 && name !== '*') return { types, gaps: [] };
  const gaps = discovery.gaps.filter(({ resource }) =>
    [groupOf(resource), resource.split('/').reverse().join('.')].some((form) => form === qualifier),
  );
  return { types, gaps };
}

function isMendable({ verbs }: ResourceType): boolean {
  return verbs.includes('list') && verbs.includes('patch');
}

function isEvent({ group, kind }: ResourceType): boolean {
  return kind === 'Event' && (group === '' || group === 'events.k8s.io');
}

function unknownType(word: string, { types, gaps }: Discovery): UsageError {
  const names = types.flatMap((type) => [type.plural, type.singular, typeName(type), ...type.shortNames]);
  const broken = gaps.map(({ resource }) => resource).join(', ');
  return new UsageError(
    `The cluster has no type "${word}"${broken && `, unless it is in ${broken}, which cannot be read`}.`,
    `${didYouMean(word, names)}\`kubectl api-resources\` lists the types.`,
  );
}
