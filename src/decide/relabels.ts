import type { Subject } from '../compare/index.js';
import type { KubeObject } from '../model/object/object.js';
import { entryId, isApplyOf, parseEntries, type Entry, type Identity } from '../model/ownership/entry.js';
import { carriesOver, isOlder, isRemoved, relabel, type Versions } from '../model/ownership/versions.js';
import type { Policy } from '../policy/index.js';
import type { Relabel, SubjectWithPolicy } from './decision.js';

/** The version at which to read an object: the one that its deployer applies, where that is still served. */
export function workingVersion(
  entries: readonly Identity[],
  deployer: string | undefined,
  manifest: KubeObject | undefined,
  versions: Versions,
): string {
  const applied = entries.find((entry) => isApplyOf(entry, deployer));
  const wanted = [applied?.apiVersion, manifest?.apiVersion];
  return (
    wanted.find((version) => version !== undefined && versions.served.includes(version)) ?? versions.main
  );
}

/** The version to move an object's entries to. With `--relabel-versions`, a CRD's storage version if that is newer. */
export function goalVersion(working: string, policy: Policy, versions: Versions): string {
  return policy.relabelVersions && versions.defined && isOlder(working, versions.main)
    ? versions.main
    : working;
}

export function planRelabels(subject: SubjectWithPolicy, to: string): Relabel[] {
  const { live, whole, policy, versions } = subject;
  const isOutdated = (entry: Entry) =>
    policy.relabelVersions && isOlder(entry.apiVersion, to) && (!whole || carriesOver(entry, live));
  const moving = parseEntries(live.metadata.managedFields).filter(
    (entry) => entry.apiVersion !== to && (isRemoved(entry.apiVersion, versions) || isOutdated(entry)),
  );
  return relabelsOf(subject, moving, to);
}

export function relabelsOf({ versions }: Subject, entries: readonly Entry[], to: string): Relabel[] {
  return entries.map((entry) => {
    const { manager, apiVersion: from } = entry;
    return { manager, id: entryId(entry), from, to, removed: isRemoved(from, versions) };
  });
}

export function applyRelabels(entries: Entry[], relabels: readonly Relabel[]): Entry[] {
  const [first] = relabels;
  if (!first) return entries;
  return relabel(entries, first.to, (entry) => relabels.some(({ id }) => id === entryId(entry)));
}
