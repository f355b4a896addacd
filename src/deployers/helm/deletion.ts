import { refOf, type KubeObject } from '../../model/object/object.js';
import type { Deletion } from '../apps/deletion.js';
import { copiesIn, manifestsIn } from './record.js';
import { releaseNamedBy } from './recorded.js';
import { revisionsOf, upgradedFrom, type Release } from './releases.js';

const POLICY = 'helm.sh/resource-policy';
const KEPT = `It is marked ${POLICY}: keep.`;

/** Whether an upgrade that drops the object leaves it live. */
export const isKeptByUpgrade = (live: KubeObject): boolean => live.metadata.annotations?.[POLICY] === 'keep';

export const helmsKeepMarkOn = (live: KubeObject): string | undefined =>
  isKeptByUpgrade(live) ? `${POLICY}: keep` : undefined;

/** As far as that can be told without the release's record. */
export const DELETES_AS_HELM: Pick<Deletion, 'whyItStays' | 'keepMark'> = {
  whyItStays: (live) => (isKeptByUpgrade(live) ? KEPT : undefined),
  keepMark: (_live, ...occasions) => (occasions.includes('deploy') ? `${POLICY}=keep` : undefined),
};

/**
 * Helm deletes by its records alone, whoever owns an object now. An upgrade goes by the deployed revision and the live
 * object's mark. An uninstall goes by the newest revision, even a failed one, and by the mark in that.
 */
export function deletionByRelease(release: Release): Deletion {
  const revisions = revisionsOf(release);
  return {
    ...DELETES_AS_HELM,
    objects: () =>
      revisions.flatMap((revision) =>
        manifestsIn(revision).map((each) => ({ namespace: revision.namespace, ...refOf(each) })),
      ),
    whyItStays(live, occasion) {
      const copies = copiesIn(occasion === 'deploy' ? upgradedFrom(release) : revisions[0], refOf(live));
      if (occasion === 'deploy')
        return copies.length > 0
          ? DELETES_AS_HELM.whyItStays(live, occasion)
          : 'Only a failed revision has it, and Helm goes by the deployed one.';
      if (copies.length === 0) return 'The newest revision lacks it, and an uninstall goes by that one.';
      // An uninstall passes over any value of the annotation.
      return copies.every(({ metadata }) => metadata.annotations?.[POLICY] !== undefined) ? KEPT : undefined;
    },
    hasDeployed(live) {
      const named = releaseNamedBy(live);
      return named?.name === release.name && named.namespace === release.namespace;
    },
  };
}
