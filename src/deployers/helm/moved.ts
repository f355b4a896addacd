import type { Skip } from '../../compare/index.js';
import { getOrAdd, memoized } from '../../model/memo.js';
import { objectKey, refOf, type KubeObject, type ObjectRef } from '../../model/object/object.js';
import type { ReleaseName } from '../apps/app.js';
import { deployerNamed } from '../list.js';
import { leftBehindBy, releaseNamedBy } from './recorded.js';
import type { Release, Releases } from './releases.js';

type Seen = ObjectRef & {
  target?: string;
  release?: ReleaseName;
  reason?: string;
};

/** Finds the objects that stayed with Helm when most of their release went to another deployer. An upgrade would fail on the others. */
export class MovedReleases {
  private readonly elsewhere: ObjectRef[] = [];
  private readonly withHelm: { key: string; release: ReleaseName }[] = [];
  /** The objects that carry each release's annotations, by `NAMESPACE/NAME`. They stand in for a missing record. */
  private readonly annotated = new Map<string, string[]>();

  constructor(private readonly releases: Releases) {}

  see(seen: Seen, object: KubeObject): void {
    const release = seen.release ?? releaseNamedBy(object);
    const isHelms = deployerNamed(seen.target)?.usesRelease === true;
    if (release && isHelms && seen.reason === 'client-side')
      this.withHelm.push({ key: objectKey(seen), release });
    else if (seen.target !== undefined && !isHelms) this.elsewhere.push(refOf(object));

    if (!release || seen.release || seen.target === undefined) return;
    const id = `${release.namespace}/${release.name}`;
    getOrAdd(this.annotated, id, () => []).push(objectKey(seen));
  }

  /** Of the objects that it has seen, by `objectKey`. */
  leftBehind(): Map<string, Pick<Skip, 'hint' | 'leftBehind'>> {
    const moved = new Set(this.withHelm.length > 0 ? this.elsewhere.map(objectKey) : []);
    const hasMoved = memoized((release: Release) => {
      const recorded = release.deployed && [...release.deployed.manifests.keys()];
      const keys = recorded ?? this.annotated.get(`${release.namespace}/${release.name}`) ?? [];
      return keys.filter((key) => moved.has(key)).length * 2 >= Math.max(keys.length, 1);
    });
    const found = this.withHelm.flatMap(({ key, release: name }) => {
      const release = this.releases.get(name);
      if (!release || !hasMoved(release)) return [];
      const { hint, leftBehind } = leftBehindBy(release, 'moved');
      return [[key, { hint, leftBehind }] as const];
    });
    return new Map(found);
  }
}
