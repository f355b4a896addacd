import { planObject } from '../../decide/index.js';
import { UsageError } from '../../errors.js';
import { oneNamespaceCheck, readObjects } from '../../input/index.js';
import { isJournalSecret } from '../../model/object/journal-secret.js';
import { objectKey, refOf } from '../../model/object/object.js';
import { expiredRules } from '../../policy/index.js';
import { isTracked, loadDumped, rankOf, SHOW_MANAGED_FIELDS } from '../load/dump.js';
import { fileScope } from '../load/file-scope.js';
import type { Job } from '../load/subject.js';
import { UnmatchedFlags } from '../load/unmatched-flags.js';
import { resultOf, type ObjectResult } from '../result.js';
import type { Output, Results } from '../ui.js';

export interface FileJob extends Job {
  /** The result is a verdict, which a dump without managedFields must not pass. */
  check?: boolean;
}

interface Copy {
  /** Takes it out of the results. */
  retract: () => void;
  /** Its file, where it has no managedFields although it should. */
  untrackedIn?: string;
  uid?: string;
  rank: number;
}

/** Reports on the objects in files, as `scan` does on a cluster's. */
export async function scanFiles(paths: string[], job: FileJob, output: Output): Promise<void> {
  if (job.app !== undefined) {
    throw new UsageError(
      '--app needs a cluster, so it cannot be combined with -f.',
      'Scope the files with -n or -l.',
    );
  }
  const results = output.resultsFor();
  const scope = fileScope(job.scope);
  const unmatched = new UnmatchedFlags(job.policy);
  const checkSource = oneNamespaceCheck(job.source);
  const copies = new Map<string, Copy[]>();
  const trackedFiles = new Set<string>();
  const read = { documents: 0, objects: 0 };

  for await (const found of readObjects(paths, { onDocument: () => read.documents++ })) {
    const { object, file } = found;
    if (++read.objects % 250 === 1) output.progress(`Reading ${file}: ${read.objects} objects`);
    if (isTracked(object)) trackedFiles.add(file);
    if (!scope.includes(object) || isJournalSecret(object)) continue;
    checkSource(object);
    const subject = loadDumped(object, job);
    const plan = planObject(subject);
    unmatched.see(subject, plan);

    // Another uid is another object, from another cluster or time.
    const [key, { uid }, rank] = [objectKey(refOf(object)), object.metadata, rankOf(found)];
    const namesakes = copies.get(key) ?? [];
    const twin = namesakes.find((other) => other.uid === uid || !other.uid || !uid);
    if (twin && rank < twin.rank) continue;
    twin?.retract();
    const result = resultOf(subject, plan);
    const retract = results.add(result, scope.namesObjects && result.status === 'skipped');
    const untrackedIn = !isTracked(object) && needsEntries(result) ? file : undefined;
    copies.set(key, [...namesakes.filter((other) => other !== twin), { retract, untrackedIn, uid, rank }]);
  }
  if (read.documents === 0) {
    throw new UsageError(
      `There is nothing in -f ${paths.join(', ')}.`,
      'Check that the command which makes the dump succeeded.',
    );
  }

  results.expired = expiredRules(job.policy.config);
  for (const resource of scope.missing()) results.addGap(resource, 'not found in the files');
  const untracked = new Set([...copies.values()].flat().flatMap(({ untrackedIn }) => untrackedIn ?? []));
  reportBlindFiles(
    results,
    [...untracked].filter((file) => !trackedFiles.has(file)),
    job.check ?? false,
  );
  if ([...copies.values()].some((namesakes) => namesakes.length > 1)) {
    results.warn(
      'Some objects have one name and different uids, and each is counted. Do the files mix clusters?',
    );
  }
  if (job.policy.orphans) {
    results.warn(
      'A file cannot tell an orphan from a default. `migrate --dry-run --orphans` finds them all.',
    );
  }
  results.warn(...unmatched.warnings());
}

/** A default ServiceAccount has no fields, and so no entries. Nobody deploys what the cluster made. */
function needsEntries({ kind, reason, generated }: ObjectResult): boolean {
  return reason === 'untracked' && kind !== 'ServiceAccount' && !generated;
}

function reportBlindFiles(results: Results, files: string[], isCheck: boolean): void {
  const [first, ...others] = files;
  if (first === undefined) return;
  const resource = others.length > 0 ? `${first} and ${others.length} more` : first;
  const message = `no object has managedFields, so nothing was checked. ${SHOW_MANAGED_FIELDS}`;
  if (isCheck) results.addGap(resource, message);
  else results.warn(`${resource}: ${message}`);
}
