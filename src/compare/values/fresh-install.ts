import { allocationsIn, type DryRunResult, type DryRuns } from '../../forecast/index.js';
import { withoutPaths, withPlacements } from '../../model/fieldset/edit.js';
import type { Path } from '../../model/fieldset/path.js';
import { resolve } from '../../model/fieldset/resolve.js';
import { setOf } from '../../model/fieldset/set.js';
import { parseJson, stringifyJson } from '../../model/json/text.js';
import { once } from '../../model/memo.js';
import type { KubeObject } from '../../model/object/object.js';
import { isSameValue } from './walk.js';

/**
 * What a manifest becomes when it is created, which is the only time that some admission runs. The live object has
 * the name, so this asks for a dry-run create under another one.
 */
export class FreshInstall {
  private second?: Promise<DryRunResult>;

  constructor(
    private readonly manifest: KubeObject,
    private readonly runs: DryRuns,
  ) {}

  readonly answer = once(() => this.create());

  /** Undefined where the user may not create it, or the server refuses. */
  async object(): Promise<KubeObject | undefined> {
    const answer = await this.answer();
    return answer.outcome === 'accepted' ? answer.object : undefined;
  }

  /** Whether it gets the live object's value at the path, or one that differs each time, such as a timestamp. */
  async alsoGets(path: Path): Promise<boolean> {
    const value = resolve(await this.object(), path);
    if (value === undefined) return false;
    if (isSameValue(value, resolve(this.runs.live, path))) return true;
    const again = await (this.second ??= this.create());
    return again.outcome === 'accepted' && !isSameValue(value, resolve(again.object, path));
  }

  private async create(): Promise<DryRunResult> {
    const { live } = this.runs;
    const { status, ...content } = this.manifest;
    const { labels, annotations, finalizers } = this.manifest.metadata as Record<string, unknown>;
    const name = `fieldmend-${Math.random().toString(36).slice(2).padEnd(8, '0')}`;
    const metadata = { name, namespace: live.metadata.namespace, labels, annotations, finalizers };
    const copy = { ...content, apiVersion: live.apiVersion, metadata } as KubeObject;

    // The live object holds its addresses and node ports, so the copy cannot have them.
    const held = allocationsIn(copy).filter((path) => ![resolve(copy, path)].flat().includes('None'));
    const result = await this.runs.create(withoutPaths(copy, setOf(held)));

    if (result.outcome !== 'accepted') return result;
    const placements = held.map((path) => ({ path, value: resolve(copy, path) ?? null }));
    const created = withPlacements(
      result.object,
      placements.filter(({ value }) => value),
    ).result as KubeObject;
    return { ...result, object: renamed(created, live) };
  }
}

/** The copy with the live object's name and uid, also in the labels and selectors that the server derives from them. */
function renamed(copy: KubeObject, live: KubeObject): KubeObject {
  let text = stringifyJson(copy);
  for (const key of ['name', 'uid'] as const) {
    const [theirs, ours] = [copy.metadata[key], live.metadata[key]];
    if (theirs && ours) text = text.split(theirs).join(JSON.stringify(ours).slice(1, -1));
  }
  return parseJson(text) as KubeObject;
}
