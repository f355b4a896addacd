import { releaseInAppFlag, releaseNamedBy, type Apps, type ReleaseName } from '../../deployers/index.js';
import {
  isRequestError,
  resolveScope,
  selectTypes,
  type ResolvedScope,
  type ResourceType,
} from '../../kube/index.js';
import { parseLabelSelector } from '../../model/object/label-selector.js';
import { objectKey, refOf, stubOf, type KubeObject } from '../../model/object/object.js';
import { count, someOf } from '../../model/text/words.js';
import type { Session } from '../session.js';
import { appMembers, appsFor } from './app-members.js';
import { declaredBy, objectsOfApps, objectsOfRelease, type DeclaredObject } from './declared-objects.js';
import { readsOf } from './listed.js';
import type { Job } from './subject.js';

/** What a job covers on one cluster. */
export interface JobScope {
  resolved: ResolvedScope;
  /** Whether `--app` covers the object. Must be asked about every object read. */
  includes(object: KubeObject): boolean;
  /** Once all are read: the declared objects in scope that were not among them. */
  unseen(): DeclaredObject[];
  /** Once all are read: what the user may have meant to cover, and has not. */
  warnings(): string[];
}

/** The scope flags mean what they mean to kubectl, unless `job.coversDeclared` says more. */
export async function resolveJobScope(session: Session, job: Job): Promise<JobScope> {
  const { cluster, discovery } = session;
  const { scope, coversDeclared } = job;
  const isCommand = coversDeclared === 'only';
  const [listed, apps] = await Promise.all([
    isCommand ? nothingListed(job) : resolveScope(cluster, discovery, scope),
    appsFor(session, job),
  ]);
  const isMember = await appMembers(apps, job);
  const warnings = [...listed.warnings];

  const isAskedFor = typeAndLabelTest(session, job);
  const homes = listed.namespaces ?? (scope.allNamespaces ? [] : [scope.namespaces[0] ?? cluster.namespace]);
  const given = (job.source?.manifests ?? [])
    .map((manifest) => declaredBy(manifest, discovery, homes.length === 1 ? homes[0] : undefined))
    .filter((object) => isAskedFor(object) && !isUnplaced(object));
  const objectsOf = (release: ReleaseName) => objectsOfRelease(release, apps, discovery).filter(isAskedFor);
  const isListed = ({ ref, type }: DeclaredObject) =>
    !isCommand &&
    (ref.namespace === undefined
      ? listed.types.some((each) => isSameType(each, type))
      : (listed.namespaces?.includes(ref.namespace) ?? true));

  let declared: DeclaredObject[] = [];
  if (coversDeclared && listed.reads.every(({ name }) => name === undefined)) {
    const releases =
      isCommand || job.coversOnlyApps ? [] : await releasesIn(apps, job, listed.namespaces, warnings);
    // Without -n, a manifest's own namespace counts, as it does for kubectl apply.
    const isCovered = (object: DeclaredObject) =>
      isListed(object) ||
      object.ref.namespace === undefined ||
      (!object.release && (isCommand || (scope.namespaces.length === 0 && !job.rendered)));
    // An app's list has no labels to select by, and never widens the scope.
    const ofApps = job.onUnseen && !scope.selector ? objectsOfApps(apps, discovery) : [];
    const named = [
      ...ofApps.filter((object) => isListed(object) && isAskedFor(object)),
      ...releases.flatMap(objectsOf),
      ...given,
    ];
    declared = [...byKey(named.filter(isCovered)).values()];
    const outside = given.filter((object) => !isCovered(object));
    if (outside.length > 0 && !job.rendered)
      warnings.push(
        `-n leaves out ${count(outside.length, 'manifest')} for other namespaces: ${namesOf(outside)}.`,
      );
  }

  const unseen = byKey(declared);
  const releasesMet = new Map<string, ReleaseName>();
  return {
    resolved: { ...listed, reads: [...listed.reads, ...readsOf(declared.filter((each) => !isListed(each)))] },
    includes(object) {
      if (unseen.size > 0) unseen.delete(objectKey(refOf(object)));
      const release = isMember(object) && releaseNamedBy(object);
      if (release) releasesMet.set(`${release.namespace}/${release.name}`, release);
      return release !== false;
    },
    unseen: () => [...unseen.values()].filter(({ ref }) => isMember(stubOf(ref))),
    warnings() {
      if (coversDeclared || scope.args.length > 0 || scope.allNamespaces) return warnings;
      const named = [...[...releasesMet.values()].flatMap(objectsOf), ...given];
      const leftOut = [...byKey(named.filter(({ type }) => type?.namespaced === false)).values()];
      if (leftOut.length === 0) return warnings;
      return [
        ...warnings,
        `A namespace does not cover the ${count(leftOut.length, 'cluster-scoped object')} that its releases or manifests name: ${namesOf(leftOut)}. Name the type, or use -A or --app.`,
      ];
    },
  };
}

function nothingListed({ scope: { excludeNamespaces } }: Job): ResolvedScope {
  return { types: [], gaps: [], reads: [], excludeNamespaces, warnings: [] };
}

/** Whether the scope's types, names, selector and exclusions allow a declared object. */
export function typeAndLabelTest(
  { discovery }: Session,
  { scope }: Job,
): (object: DeclaredObject) => boolean {
  const { selections } = selectTypes(discovery, { ...scope, allNamespaces: true });
  const matchesLabels = parseLabelSelector(scope.selector ?? '');
  return ({ ref, type, labels }) => {
    const selection = selections.find((each) => isSameType(each.type, type));
    const isSelected = type
      ? selection !== undefined && (selection.names?.includes(ref.name) ?? true)
      : scope.args.length === 0;
    return (
      isSelected && !scope.excludeNamespaces.includes(ref.namespace ?? '') && matchesLabels?.(labels) === true
    );
  };
}

/** Reads the Helm releases of the namespaces, or of all. With `--app`, only the one that it names counts. */
async function releasesIn(
  { releases }: Apps,
  { app }: Job,
  namespaces: string[] | undefined,
  warnings: string[],
): Promise<ReleaseName[]> {
  if (app !== undefined) return [releaseInAppFlag(app) ?? []].flat();
  try {
    const names = (
      await Promise.all((namespaces ?? [undefined]).map((each) => releases.namesIn(each)))
    ).flat();
    await Promise.all(names.map(async (name) => releases.read(name)));
    return names;
  } catch (error) {
    if (!isRequestError(error)) throw error;
    warnings.push(
      `Helm's releases could not be listed, so their cluster-scoped and missing objects were not looked for: ${error.message}`,
    );
    return [];
  }
}

/** Among several namespaces, a manifest that names none could be meant for any. */
const isUnplaced = ({ ref, type }: DeclaredObject) =>
  ref.namespace === undefined && type?.namespaced === true;

const isSameType = (a: ResourceType, b?: ResourceType) => a.kind === b?.kind && a.group === b.group;

/** Of two that name one object, the later counts. */
const byKey = (objects: DeclaredObject[]) =>
  new Map(objects.map((object) => [objectKey(object.ref), object]));

const namesOf = (objects: DeclaredObject[]) => someOf(objects, 3, ({ ref }) => `${ref.kind}/${ref.name}`);
