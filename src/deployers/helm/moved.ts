import { memoized } from '../../model/fieldset/memo.js';
import { objectKey, type ObjectRef } from '../../model/object/object.js';
import type { ReleaseName } from '../apps/app.js';
import { deployerNamed } from '../list.js';
import { leftBehindBy } from './recorded.js';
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
  private readonly stayers: Seen[] = [];

  constructor(private readonly releases: Releases) {}

  see(report: Seen): void {
    if (report.release && report.reason === 'client-side') this.stayers.push(report);
    else if (report.target !== undefined && !deployerNamed(report.target)?.usesRelease)
      this.elsewhere.push(report);
  }

  /** Rewrites the hints of the reports that it has seen. */
  markLeftBehind(): void {
    if (this.stayers.length === 0) return;
    const moved = new Set(this.elsewhere.map(objectKey));
    const hasMoved = memoized((release: Release | undefined) => {
      const keys = [...(release?.deployed?.manifests.keys() ?? [])];
      return keys.filter((key) => moved.has(key)).length * 2 >= Math.max(keys.length, 1);
    });
    for (const report of this.stayers) {
      if (!report.release || !hasMoved(this.releases.get(report.release))) continue;
      const { hint, leftBehind } = leftBehindBy(report.release, 'has otherwise moved to another deployer');
      Object.assign(report, { hint, leftBehind });
    }
  }
}
