import { creatorOf } from '../../compare/index.js';
import { NOT_ALL_RELEASES, releaseNamedBy, type Account, type Claimant } from '../../deployers/index.js';
import { riskOf } from '../../guards/index.js';
import { listScope } from '../../kube/index.js';
import { getOrAdd } from '../../model/memo.js';
import { isControlled, refOf, stubOf, type KubeObject } from '../../model/object/object.js';
import { expiredRules } from '../../policy/index.js';
import { visitFleet, type Fleet } from '../fleet.js';
import { resolveJobScope } from '../load/job-scope.js';
import type { Job } from '../load/subject.js';
import type { DeployerLine, ObjectResult } from '../result.js';
import type { Session } from '../session.js';
import type { Output, Progress, Results } from '../ui.js';
import { Ledger } from '../whole/ledger.js';
import { Users } from '../whole/users.js';

/** Says who deploys each object in scope. It reads metadata, and the content of workloads alone. */
export function inventory(fleet: Fleet, job: Job, output: Output): Promise<void> {
  return visitFleet(fleet, output, (session, results) => takeStock(session, job, results, output.progress));
}

async function takeStock(session: Session, job: Job, results: Results, progress: Progress): Promise<void> {
  const { cluster } = session;
  const { context } = cluster;
  const ledger = await Ledger.open(session, job);
  const { listings } = ledger;
  const scope = await resolveJobScope(session, { ...job, leftBy: ledger.leftBy });
  const lines = new DeployerLines(coversAll(job) ? listings.all : []);
  const doubts = new Map<string, boolean>();
  const named: { live: KubeObject; result: ObjectResult }[] = [];

  function visit(live: KubeObject): void {
    const account = ledger.accountFor(live);
    const { standing, listers, parties, doubt } = account;
    const known = { context, ...refOf(live) };
    if (!standing || ledger.isLeftOut(live)) {
      const reason = !standing ? 'unmanaged' : live.metadata.deletionTimestamp ? 'terminating' : 'ignored';
      results.add({ ...known, status: 'skipped', reason, generated: standing ? undefined : true });
      return;
    }

    lines.count(account);
    if (doubt?.why) doubts.set(doubt.why, doubt.isUnreadable);
    const isFinding = standing !== 'deployed' && !account.left?.keepMark && !ledger.isAccepted(live);
    const result: ObjectResult = {
      ...known,
      status: isFinding ? 'review' : 'listed',
      standing,
      listedBy: listers.map(({ id }) => id),
      deployedBy: parties.map(({ id }) => id),
      hint: describeStanding(account),
      probably: account.left?.isProven === false || undefined,
      created: live.metadata.creationTimestamp,
    };
    if (standing === 'deployed') results.add(result);
    else
      named.push({
        live: stubOf(known),
        result: { ...result, risk: riskOf(live, []), creator: creatorOf(live) },
      });
  }

  let seen = 0;
  const gaps = await listScope(cluster, scope.resolved, (live) => {
    if (++seen % 250 === 1) progress(`Reading ${context}: ${seen} objects`);
    if (!scope.includes(live)) return;
    const release = isControlled(live) ? undefined : releaseNamedBy(live);
    const reading =
      release && !listings.apps.releases.isAbsent(release) && listings.apps.releases.read(release);
    if (reading) return reading.then(() => visit(live));
    visit(live);
    return undefined;
  });

  const users = new Users(session, results, job.scope.allNamespaces);
  for (const { live, result } of named) results.add({ ...result, usedBy: await users.of(live) }, true);
  for (const line of lines.all()) results.addDeployer(line);

  for (const { resource, message } of gaps) results.addGap(resource, message);
  const unread = [...listings.warnings].filter(
    (warning) =>
      warning !== NOT_ALL_RELEASES || job.scope.allNamespaces || !listings.apps.releases.hasSearched,
  );
  for (const warning of unread) results.addGap("deployers' records", warning);
  for (const [why, isUnreadable] of doubts) {
    if (!isUnreadable) results.warn(why);
    else if (unread.length === 0) results.addGap("deployers' records", why);
  }
  if (listings.warnings.size > unread.length)
    results.warn(`A contested object may be missed. ${NOT_ALL_RELEASES}`);
  results.warn(...scope.warnings());
  results.expired = expiredRules(job.policy.config);
}

/** Only then does a release or an app with no object in scope get a line. */
function coversAll({ scope, app }: Job): boolean {
  const { allNamespaces, args, selector, excludeNamespaces } = scope;
  return allNamespaces && !app && !selector && args.length + excludeNamespaces.length === 0;
}

function describeStanding({ left, rivals, doubt }: Account): string | undefined {
  if (rivals) return `${rivals.map(({ title }) => title).join(' and ')} each have it.`;
  if (doubt) return 'Whether its release or app still lists it is unknown.';
  if (!left) return undefined;
  const caveat = left.keepMark
    ? ` It is marked ${left.keepMark}.`
    : left.isProven
      ? ''
      : ' It may be deployed from elsewhere.';
  return left.why + caveat;
}

class DeployerLines {
  private readonly lines = new Map<string, DeployerLine>();

  constructor(known: Claimant[]) {
    for (const party of known) this.lineOf(party);
  }

  count({ standing, parties, doubt }: Account): void {
    for (const line of parties.map((party) => this.lineOf(party))) {
      line[standing === 'left-behind' ? 'leftBehind' : 'objects']++;
      if (standing === 'contested') line.contested++;
      if (doubt) line.unknown++;
    }
  }

  all(): DeployerLine[] {
    return [...this.lines.values()].sort((a, b) => a.id.localeCompare(b.id));
  }

  private lineOf({ id, title }: Claimant): DeployerLine {
    return getOrAdd(this.lines, id, () => ({
      id,
      title,
      objects: 0,
      contested: 0,
      leftBehind: 0,
      unknown: 0,
    }));
  }
}
