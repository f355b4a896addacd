import { planObject } from '../../decide/index.js';
import { UsageError } from '../../errors.js';
import { oneNamespaceCheck, readObjects } from '../../input/index.js';
import { isJournalSecret } from '../../model/object/journal-secret.js';
import { objectKey, refOf } from '../../model/object/object.js';
import { expiredRules } from '../../policy/index.js';
import {
  describePlan,
  hasFinding,
  ReportBuilder,
  type ObjectReport,
  type Report,
} from '../../report/index.js';
import { isTracked, loadDumped, rankOf, SHOW_MANAGED_FIELDS } from '../load/dump.js';
import { fileScope } from '../load/file-scope.js';
import type { Job } from '../load/subject.js';
import { UnmatchedFlags } from '../load/unmatched-flags.js';
import type { Progress } from '../ui.js';

export interface FileJob extends Job {
  /** The result is a verdict, which a dump without managedFields must not pass. */
  check?: boolean;
}

interface Copy {
  report: ObjectReport;
  file: string;
  uid?: string;
  rank: number;
}

/** Reports on the objects in files, as `scan` does on a cluster's. */
export async function scanFiles(paths: string[], job: FileJob, progress: Progress): Promise<Report> {
  if (job.app !== undefined) {
    throw new UsageError(
      '--app needs a cluster, so it cannot be combined with -f.',
      'Scope the files with -n or -l.',
    );
  }
  const scope = fileScope(job.scope);
  const unmatched = new UnmatchedFlags(job.policy);
  const checkSource = oneNamespaceCheck(job.source);
  const copies = new Map<string, Copy[]>();
  const trackedFiles = new Set<string>();
  const read = { documents: 0, objects: 0 };

  for await (const found of readObjects(paths, { onDocument: () => read.documents++ })) {
    const { object, file } = found;
    if (++read.objects % 250 === 1) progress(`Reading ${file}: ${read.objects} objects`);
    if (isTracked(object)) trackedFiles.add(file);
    if (!scope.includes(object) || isJournalSecret(object)) continue;
    checkSource(object);
    const subject = loadDumped(object, job);
    const plan = planObject(subject);
    unmatched.see(subject, plan);
    const copy = { report: describePlan(subject, plan), file, uid: object.metadata.uid, rank: rankOf(found) };
    const key = objectKey(refOf(object));
    copies.set(key, withCopy(copies.get(key) ?? [], copy));
  }
  if (read.documents === 0) {
    throw new UsageError(
      `There is nothing in -f ${paths.join(', ')}.`,
      'Check that the command which makes the dump succeeded.',
    );
  }

  const builder = new ReportBuilder('scan');
  builder.expired = expiredRules(job.policy.config);
  for (const resource of scope.missing())
    builder.errors.push({ resource, message: 'not found in the files' });
  const blindFiles = new Set<string>();
  for (const { report, file } of [...copies.values()].flat()) {
    const isFinding = hasFinding(report);
    builder.add(report, job.all === true || isFinding || (scope.namesObjects && report.status === 'skipped'));
    if (isFinding && !trackedFiles.has(file)) blindFiles.add(file);
  }
  reportBlindFiles(builder, [...blindFiles], job.check ?? false);
  if ([...copies.values()].some((namesakes) => namesakes.length > 1)) {
    builder.warnings.add(
      'Some objects have one name and different uids, and each is counted. Do the files mix clusters?',
    );
  }
  if (job.policy.orphans) {
    builder.warnings.add(
      'A file cannot tell an orphan from a default. `migrate --dry-run --orphans` finds them all.',
    );
  }
  for (const warning of unmatched.warnings()) builder.warnings.add(warning);
  return builder.build(true);
}

/** Another uid is another object, from another cluster or time. */
function withCopy(namesakes: Copy[], copy: Copy): Copy[] {
  const twin = namesakes.find(({ uid }) => uid === copy.uid || !uid || !copy.uid);
  if (!twin) return [...namesakes, copy];
  return copy.rank >= twin.rank ? namesakes.with(namesakes.indexOf(twin), copy) : namesakes;
}

function reportBlindFiles(builder: ReportBuilder, files: string[], isCheck: boolean): void {
  const [first, ...others] = files;
  if (first === undefined) return;
  const resource = others.length > 0 ? `${first} and ${others.length} more` : first;
  const message = `no object has managedFields, so nothing was checked. ${SHOW_MANAGED_FIELDS}`;
  if (isCheck) builder.errors.push({ resource, message });
  else builder.warnings.add(`${resource}: ${message}`);
}
