import { memoized } from '../../model/fieldset/memo.js';
import { objectKey, type KubeObject, type ObjectRef } from '../../model/object/object.js';
import type { ReleaseName } from '../apps/app.js';
import { deployerNamed } from '../list.js';
import { leftBehindBy, releaseNamedBy } from './recorded.js';
import type { Release, Releases } from './releases.js';

type Seen = ObjectRef & {
  target?: string;
  release?: ReleaseName;
  reason?: string;
  hint?: string;
  leftBehind?: true;
};

/** Finds the objects that stayed with Helm when most of their release went to another deployer. An upgrade would fail on the others. */
export class MovedReleases {
  private readonly elsewhere: Seen[] = [];
  private readonly withHelm: { report: Seen; release: ReleaseName }[] = [];
  /** The objects that carry each release's annotations, by `NAMESPACE/NAME`. They stand in for a missing record. */
  private readonly annotated = new Map<string, string[]>();

  constructor(private readonly releases: Releases) {}

  see(report: Seen, object: KubeObject): void {
    const release = report.release ?? releaseNamedBy(object);
    const isHelms = deployerNamed(report.target)?.usesRelease === true;
    if (release && isHelms && report.reason === 'client-side') this.withHelm.push({ report, release });
    else if (report.target !== undefined && !isHelms) this.elsewhere.push(report);

    if (!release || report.release || report.target === undefined) return;
    const id = `${release.namespace}/${release.name}`;
    if (!this.annotated.has(id)) this.annotated.set(id, []);
    this.annotated.get(id)?.push(objectKey(report));
  }

  /** Rewrites the hints of the reports that it has seen. */
  markLeftBehind(): void {
    if (this.withHelm.length === 0) return;
    const moved = new Set(this.elsewhere.map(objectKey));
    const hasMoved = memoized((release: Release) => {
      const recorded = release.deployed && [...release.deployed.manifests.keys()];
      const keys = recorded ?? this.annotated.get(`${release.namespace}/${release.name}`) ?? [];
      return keys.filter((key) => moved.has(key)).length * 2 >= Math.max(keys.length, 1);
    });
    for (const { report, release: name } of this.withHelm) {
      const release = this.releases.get(name);
      if (!release || !hasMoved(release)) continue;
      const { hint, leftBehind } = leftBehindBy(release, 'moved');
      Object.assign(report, { hint, leftBehind });
    }
  }
}
