import type { DryRuns } from '../../forecast/index.js';
import { withoutPaths, withPlacements } from '../../model/fieldset/edit.js';
import { namesInPath, namesInText, type Path } from '../../model/fieldset/path.js';
import { resolve } from '../../model/fieldset/resolve.js';
import { EMPTY, LEAF, setOf, type FieldSet } from '../../model/fieldset/set.js';
import type { KubeObject } from '../../model/object/object.js';
import { withStoredData } from '../../model/ownership/aliases.js';
import type { FreshInstall } from './fresh-install.js';

/** A manifest as the server would store it, with its defaults, list keys and units. */
export interface Rendering {
  object: KubeObject;
  /** `local`: the server could not be asked, so the object is only the manifest. */
  checked: 'server' | 'local';
  /** Where it is not known what the server would fill in. */
  untested: FieldSet;
  /** The rendering is local because the server refuses the manifest. */
  isRefused?: boolean;
}

/** A refusal names only the first obstacles. */
const MOST_RETRIES = 3;

/**
 * Renders the manifest with a dry run that replaces the live content by it. That is refused where the live object has
 * an immutable value which the manifest lacks, such as a Job's selector. A dry-run create is tried next, and then the
 * first request again, with the values that the server has named left in place.
 *
 * @param undeclared lists the live values that the manifest lacks
 */
export async function render(
  manifest: KubeObject,
  runs: DryRuns,
  fresh: FreshInstall,
  undeclared: () => Path[],
): Promise<Rendering> {
  const { live } = runs;
  let result = await runs.content(replacing(live, manifest));
  if (result.outcome === 'refused') {
    const created = await fresh.object();
    if (created) return { object: withLifecycleOf(manifest, created), checked: 'server', untested: EMPTY };
  }

  const causes: string[] = [];
  let kept: Path[] = [];
  for (let retry = 0; retry < MOST_RETRIES && result.outcome === 'refused'; retry++) {
    causes.push(...(result.causes ?? []));
    const named = undeclared().filter((path) => causes.some((cause) => isNamedBy(cause, path)));
    if (named.length === kept.length) break;
    kept = named;
    const placements = kept.map((path) => ({ path, value: resolve(live, path) ?? null }));
    result = await runs.content(replacing(live, withPlacements(manifest, placements).result as KubeObject));
  }

  if (result.outcome === 'accepted') {
    const untested = setOf(kept);
    const object = withLifecycleOf(manifest, withoutPaths(result.object, untested));
    return { object, checked: 'server', untested };
  }
  const isRefused = result.outcome === 'refused';
  return { object: withStoredData(manifest), checked: 'local', untested: LEAF, isRefused };
}

/** The live object's identity and status around the manifest's content. */
export function replacing(live: KubeObject, manifest: KubeObject, { tracked = false } = {}): KubeObject {
  const { labels, annotations, ...identity } = live.metadata;
  const { status, ...content } = manifest;
  const metadata = {
    ...identity,
    ...(manifest.metadata.labels && { labels: manifest.metadata.labels }),
    ...(manifest.metadata.annotations && { annotations: manifest.metadata.annotations }),
    // With no entries the server does not work out who would own what, which is most of its work on this request.
    ...(!tracked && { managedFields: [{}] }),
  };
  return { ...content, apiVersion: live.apiVersion, metadata, ...(live.status && { status: live.status }) };
}

/** Changing finalizers and owners takes further rights, and the server has no defaults for them. */
function withLifecycleOf(manifest: KubeObject, rendered: KubeObject): KubeObject {
  const { finalizers = null, ownerReferences = null } = manifest.metadata as Record<string, unknown>;
  return { ...rendered, metadata: { ...rendered.metadata, finalizers, ownerReferences } } as KubeObject;
}

/** Whether a cause such as `spec.ports[1].name` lies at, above or beneath the path, in any list item. */
function isNamedBy(cause: string, path: Path): boolean {
  const names = namesInPath(path);
  return namesInText(cause).every((name, depth) => name === (names[depth] ?? name));
}
