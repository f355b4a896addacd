import {
  clientSidePatch,
  findUnknownFields,
  unknownFieldsIn,
  UNMERGEABLE,
  valuesAt,
  withoutUnknownFields,
  type DryRunResult,
  type DryRuns,
} from '../forecast/index.js';
import { isItem, type Path } from '../model/fieldset/path.js';
import type { Json } from '../model/json/value.js';
import { withLastApplied } from '../model/object/last-applied.js';
import type { KubeObject } from '../model/object/object.js';
import { isApplyOf } from '../model/ownership/entry.js';
import { conflictsIn } from './blockers.js';
import { isGenerated } from './defaults.js';
import type { Difference } from './difference.js';
import { isApplier, isTakenOver, type Owner } from './owners.js';
import type { Subject } from './subject.js';
import { replacing } from './values/render.js';
import { isSameValue } from './values/walk.js';

/** What the deployer's next apply does about a difference. */
export type NextApply = 'stays' | 'resets' | 'conflicts';

/** The deployer's next request, and the server's answer to it as a dry run. */
export interface AttemptedApply {
  /** The manifest as the deployer sends it. */
  manifest: KubeObject;
  /** The fields that the type lacks, and that the deployer leaves out. */
  unknown: string[];
  answer: DryRunResult;
  conflicts: Path[];
  /** Conflicting fields that no entry has under that name. */
  unmatched: string[];
}

type Applying = Pick<Subject, 'live' | 'last' | 'written' | 'deployer'>;

/** Sends the manifest as its deployer would. A `live` object without a uid does not exist yet. */
export async function attemptApply(
  subject: Applying,
  next: KubeObject,
  runs: DryRuns,
): Promise<AttemptedApply> {
  const { deployer } = subject;
  const whole = asSent(subject, next);
  if (!deployer.clientSide) return attemptServerSide(subject, next, whole, runs);
  // A strict request is the only way to learn which fields a lenient one loses.
  const strictly = await sendClientSide(subject, whole, runs, true);
  const unknown = deployer.isStrict ? [] : unknownFieldsIn(strictly);
  const answer = unknown.length > 0 ? await sendClientSide(subject, whole, runs, false) : strictly;
  return { manifest: next, unknown, answer, conflicts: [], unmatched: [] };
}

/** The manifest with the parts that no comparison looks at, and that the server may yet refuse. */
export function asSent({ written, deployer }: Applying, next: KubeObject): KubeObject {
  const whole = withUncomparedParts(next, written?.next);
  return deployer.encode?.(whole) ?? whole;
}

function withUncomparedParts(manifest: KubeObject, written: KubeObject | undefined): KubeObject {
  if (!written) return manifest;
  const { namespace, labels, annotations, ...metadata } = written.metadata;
  const { status } = written;
  return { ...manifest, ...(status && { status }), metadata: { ...metadata, ...manifest.metadata } };
}

async function attemptServerSide(
  subject: Applying,
  next: KubeObject,
  whole: KubeObject,
  runs: DryRuns,
): Promise<AttemptedApply> {
  const { dropsUnknownFields, manager, unforced, takesOverFirst, hasUsersRights } = subject.deployer;
  const send = (manifest: KubeObject, force = !unforced) =>
    runs.apply(manifest, manager, force, { hasUsersRights });
  let unknown: string[] = [];
  let answer = await send(whole);
  if (dropsUnknownFields && answer.outcome === 'refused' && UNMERGEABLE.test(answer.message)) {
    unknown = await findUnknownFields(whole, send);
    answer = await send(withoutUnknownFields(whole, unknown));
  }
  const met = conflictsIn(answer, subject);
  const isTakenFirst = takesOverFirst && answer.outcome === 'refused' && answer.isConflict;
  if (isTakenFirst && met.conflicts.length + met.unmatched.length === 0) answer = await send(whole, true);
  return { manifest: withoutUnknownFields(next, unknown), unknown, answer, ...met };
}

/** A client-side deployer meets no conflict, since it sets and deletes fields whoever owns them. */
async function sendClientSide(
  { live, last: recorded, written, deployer }: Applying,
  manifest: KubeObject,
  runs: DryRuns,
  isStrict: boolean,
): Promise<DryRunResult> {
  const sending = { isStrict, hasUsersRights: deployer.hasUsersRights };
  // The annotation has a size limit of its own, which large CRDs exceed.
  const next = deployer.keepsLastApplied ? withLastApplied(manifest, live) : manifest;
  if (!live.metadata.uid) {
    const { resourceVersion, ...metadata } = next.metadata;
    return runs.create({ ...next, metadata }, sending);
  }
  if (deployer.replaces) return runs.content(replacing(live, manifest));
  const last = deployer.adopts ? next : recorded && withUncomparedParts(recorded, written?.last);
  const patch = clientSidePatch({ live, last, next }, { ignoresDrift: deployer.ignoresLiveCustomResources });
  return patch ? runs.merge(patch, sending) : { outcome: 'accepted', object: live };
}

/** Helm 4 does not force, so a hand edit that Helm 3 overwrites silently will stop it. */
export async function conflictsOnSwitch(subject: Subject, runs: DryRuns): Promise<Path[]> {
  const { live, next, deployer } = subject;
  const hasOtherWriters = live.metadata.managedFields?.some(
    ({ manager, subresource }) => manager !== 'helm' && subresource !== 'status',
  );
  if (deployer.manager !== 'helm' || !deployer.clientSide || !next || !hasOtherWriters) return [];
  const switched = { ...subject, deployer: { ...deployer, absorbs: true } };
  return conflictsIn(await runs.apply(next, 'helm', false), switched).conflicts;
}

/**
 * Whether an undeclared value with these owners goes because the deployer first takes their entries over, as Flux does
 * kubectl's. That is a write of its own, so no dry run of the apply shows it.
 */
export function goesWithTakeover(owners: readonly Owner[], subject: Subject): boolean {
  const { deployer } = subject;
  const others = owners.filter((owner) => !isApplyOf(owner, deployer.manager));
  const isTaken = (owner: Owner) => isApplier(owner, deployer) || isTakenOver(owner, subject);
  return !deployer.clientSide && others.length > 0 && others.every(isTaken);
}

/** What an apply has done about a difference, where it has turned the live object into `afterwards`. */
export function effectOn(
  { path, kind, owners }: Difference,
  subject: Subject,
  afterwards: KubeObject,
): NextApply {
  const { live, deployer } = subject;
  if (kind === 'extra' && deployer.prunes === 'never' && !deployer.clientSide) return 'stays';
  if (kind === 'extra' && goesWithTakeover(owners, subject) && !isGenerated(live, path)) return 'resets';

  const [was, is] = [valuesAt(live, path), valuesAt(afterwards, path)];
  const count = (values: (Json | undefined)[]) => values.filter((value) => (value ?? null) !== null).length;
  const stays =
    count(was) === count(is) &&
    ((kind === 'extra' && isItem(path.at(-1))) || was.every((value, index) => isSameValue(value, is[index])));
  return stays ? 'stays' : 'resets';
}
