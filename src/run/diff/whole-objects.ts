// `diff`'s findings about whole objects that are live: those that are left behind, and those that are contested.
import type { JudgedDifference } from '../../decide/index.js';
import {
  deployerNamed,
  hasHookMark,
  spentMarksOn,
  STILL_LISTS,
  type Account,
} from '../../deployers/index.js';
import { groupBy } from '../../model/group.js';
import { getOrAdd } from '../../model/memo.js';
import { typeAndName } from '../../model/object/names.js';
import { objectKey, refOf, type KubeObject, type ObjectRef } from '../../model/object/object.js';
import { count } from '../../model/text/words.js';
import type { Job } from '../load/subject.js';
import { withDifferences, type ObjectResult } from '../result.js';
import type { Session } from '../session.js';
import type { Results } from '../ui.js';
import type { Ledger } from '../whole/ledger.js';
import { WaysOut, type Advice } from '../whole/ways-out.js';

interface Found {
  live: KubeObject;
  account: Account;
  /** What its fields have come to. Absent where they are not compared. */
  result?: ObjectResult;
}

export class WholeObjects {
  /** By `objectKey`. */
  private readonly found = new Map<string, Found>();
  /** The objects that still have the keep marks of a move, by `objectKey`. */
  private readonly marked = new Map<string, { marks: string[]; result?: ObjectResult }>();
  private readonly doubts = new Set<string>();
  /** The deployers of the given manifests' objects, and by deployer the objects that have none. */
  private readonly sourceDeployers = new Set<string>();
  private readonly unmentioned = new Map<string, Found[]>();

  constructor(
    private readonly session: Session,
    private readonly job: Job,
    private readonly ledger: Ledger,
  ) {}

  /** Takes note of an object in scope, and says who lists it. */
  see(whole: KubeObject): string[] | undefined {
    const { job, ledger } = this;
    const account = ledger.accountFor(whole);
    const { standing, listers, parties, doubt, left } = account;
    const listedBy = listers.length > 0 || left ? listers.map(({ id }) => id) : undefined;
    if (ledger.isLeftOut(whole)) return listedBy;
    if (doubt?.why) this.doubts.add(doubt.why);

    const spent = standing === 'deployed' ? spentMarksOn(whole, ledger.listings, listers) : [];
    if (spent.length > 0) this.marked.set(objectKey(refOf(whole)), { marks: spent });

    const { managedFields, ...metadata } = whole.metadata;
    const isInSource = this.isInSource(whole);
    // A manifest brings back an object that was left behind.
    if (standing === 'contested' || (left && !isInSource)) {
      this.found.set(objectKey(refOf(whole)), { live: whole, account });
      if (left) return listedBy;
    }
    if (isInSource) for (const { id } of parties) this.sourceDeployers.add(id);
    else if (job.source && standing === 'deployed' && parties[0] && !doubt && isApplied(whole, account))
      getOrAdd(this.unmentioned, parties[0].id, () => []).push({ live: { ...whole, metadata }, account });
    return listedBy;
  }

  /** Once all in scope have been seen: finds the objects that the given manifests' deployer has, and those lack. */
  findUnmentioned(results: Results): void {
    const { stated, policy, rendered } = this.job;
    const isComplete = this.job.isComplete || rendered;
    const manager = stated?.release ? undefined : (stated?.manager ?? policy.to);
    const ids = new Set(
      rendered?.all.map(({ lister }) => lister.id) ?? [...this.sourceDeployers, manager ?? ''],
    );
    const others = [...ids].flatMap((id) => this.unmentioned.get(id) ?? []);
    this.unmentioned.clear();

    const unlisted = others.filter(({ account }) => account.listers.length === 0).length;
    if (!isComplete && unlisted > 0)
      results.warn(
        `The same deployer has ${count(unlisted, 'more object')} in scope. If these manifests are all that it should have, add --complete to see what is left behind.`,
      );
    for (const { live, account } of isComplete ? others : []) {
      const why = `${account.parties[0]?.title ?? ''} deployed it, and these manifests lack it.`;
      const left = account.listers.length > 0 ? undefined : { why, isProven: true };
      this.found.set(objectKey(refOf(live)), { live, account: { ...account, left } });
    }
  }

  /** Whether the object is gone from its deployer for certain, so that its fields are of no interest. */
  isDead(ref: ObjectRef): boolean {
    return this.found.get(objectKey(ref))?.account.left?.isProven === true;
  }

  /** Holds back the result of an object that has a finding, for `report` to complete. */
  holds(result: ObjectResult): boolean {
    const found = this.found.get(objectKey(result)) ?? this.marked.get(objectKey(result));
    if (found) found.result = result;
    return found !== undefined;
  }

  async report(results: Results): Promise<void> {
    const { session, job, ledger } = this;
    const waysOut = new WaysOut(session, ledger.listings, job.scope.allNamespaces);
    const all = [...this.found.values()];
    const ofContested = await waysOut.ofContested(
      all.flatMap(({ live, account: { rivals } }) => (rivals ? { live, rivals } : [])),
    );
    for (const found of all) {
      const { live, account } = found;
      const advice = account.left
        ? await waysOut.ofLeftBehind(live, account.left)
        : (ofContested.get(live) ?? ofDropped(found));
      results.add(this.withFinding(found, advice), true);
    }
    for (const result of this.withMarksToRemove()) results.add(result, true);
    results.warn(...this.doubts);
    for (const warning of ledger.listings.warnings)
      results.warn(`A contested object may be missed. ${warning}`);
  }

  private withMarksToRemove(): ObjectResult[] {
    const held = [...this.marked.values()].flatMap(({ marks, result }) => (result ? { marks, result } : []));
    const groups = groupBy(held, ({ marks, result }) => [result.namespace, ...marks].join(' '));
    return [...groups.values()].flatMap((alike) => {
      const { marks = [], result: { namespace } = {} } = alike[0] ?? {};
      const names = alike.map(({ result }) => typeAndName(result)).sort();
      const command = this.session.kubectl([
        'annotate',
        ...names,
        ...(namespace ? ['-n', namespace] : []),
        ...marks,
      ]);
      const hint =
        'The move is over, and its keep mark would now stop a deletion that is meant. To remove it:';
      return alike.map(({ result }) => ({ ...result, hint, command }));
    });
  }

  private withFinding({ live, account, result }: Found, advice: Advice): ObjectResult {
    const { listers, rivals, left } = account;
    const isAccepted = this.ledger.isAccepted(live);
    const finding: JudgedDifference = {
      path: [],
      kind: rivals ? 'contested' : 'extra',
      owners: [],
      by: isAccepted || left?.keepMark ? 'kept' : left ? 'former-deployer' : 'deployer',
      attention: !isAccepted && !left?.keepMark,
    };
    const compared = result?.differences ? result : undefined;
    const whole: ObjectResult = {
      context: this.session.cluster.context,
      ...refOf(live),
      ...(compared ?? { target: result?.target, reason: result?.reason ?? 'unmanaged' }),
      ...advice,
      command: finding.attention ? advice.command : undefined,
      // The finding says what these would.
      warnings: compared?.warnings?.filter((text) => !text.includes(STILL_LISTS)),
      listedBy: listers.map(({ id }) => id),
      leftBehind: left && true,
      probably: left?.isProven === false || undefined,
      status: 'skipped',
      differences: [finding, ...(compared?.differences ?? [])],
    };
    if (result?.status === 'failed')
      return { ...whole, status: 'failed', hint: result.hint, command: undefined };
    return compared || finding.attention
      ? withDifferences({ ...whole, reason: undefined }, whole.differences ?? [])
      : whole;
  }

  private isInSource(live: KubeObject): boolean {
    const { source, hooks = [], crds, rendered } = this.job;
    if (rendered) return rendered.declaring(refOf(live)).length > 0;
    const { name, namespace } = live.metadata;
    const isIt = ({ kind, metadata }: KubeObject) =>
      kind === live.kind &&
      metadata.name === name &&
      (!metadata.namespace || !namespace || metadata.namespace === namespace);
    return (
      source?.find(live) !== undefined ||
      [source?.unreadable, hooks, crds?.manifests].some((list) => list?.some(isIt))
    );
  }
}

/** Whether the object would be among its deployer's manifests. Hooks and the like are not. */
function isApplied(live: KubeObject, { listers, parties }: Account): boolean {
  return (
    listers.length > 0 ||
    parties.every(({ id }) => !id.includes('/') && !deployerNamed(id)?.usesRelease && !hasHookMark(live))
  );
}

/** For an object that its release or app still lists, and that its complete manifests lack. */
function ofDropped({
  live,
  account: {
    listers: [lister],
  },
}: Found): Advice {
  const fate = lister?.whyItStays(live, 'deploy') ?? 'The next deploy deletes it.';
  return { hint: `${lister?.title ?? ''} lists it, and these manifests lack it. ${fate}` };
}
