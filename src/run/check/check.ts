import pMap from 'p-map';
import type { Deploy } from '../../deployers/command/deploy-command.js';
import type { Lister, Listings } from '../../deployers/index.js';
import { mayDelete, type Scope } from '../../kube/index.js';
import { refOf, type KubeObject } from '../../model/object/object.js';
import { expiredRules } from '../../policy/index.js';
import { ASK_FOR_THE_RIGHT } from '../../repair/index.js';
import { visitCluster } from '../fleet.js';
import { appsFor } from '../load/app-members.js';
import { withPlacedSource } from '../load/placed-source.js';
import type { Job } from '../load/subject.js';
import { withRenderedApps } from '../render/render-apps.js';
import { withVerdict } from '../result.js';
import type { Connection, Session } from '../session.js';
import type { Output, Progress, Results } from '../ui.js';
import { addAppFindings } from './app-findings.js';
import { checkApplies } from './applies.js';
import { Consent } from './deletions/consent.js';
import { Doomed } from './deletions/doomed.js';
import { reportDeletions } from './deletions/report.js';
import { refusalsOf, refusedUnsent } from './deploy-findings.js';
import { candidateFor } from './manifest.js';
import { inNamespaces, inReleases } from './placed.js';
import { Verdicts } from './verdicts.js';

export interface CheckJob extends Job {
  deploy?: Deploy;
  /** The release or app whose removal is checked, in place of a deploy. */
  remove?: string;
  /** The words of `--allow-delete`. */
  allowedDeletions: string[];
}

const NOT_COMPLETE =
  'Deletions were not checked. If these are all the manifests of one app or release, add --app and --complete.';

/**
 * Says what a deploy would do: with each of its manifests, and with each object that it no longer has. With no source, it
 * takes the Helm releases in scope.
 */
export function check(connection: Connection, given: CheckJob, output: Output): Promise<void> {
  return visitCluster(connection, output, async (session, results) => {
    const { remove } = given;
    const apps = await appsFor(session, { ...given, app: remove ?? given.app });
    const consent = new Consent(given.allowedDeletions, session.discovery);
    const verdicts = new Verdicts(results);
    const doomed = new Doomed(session, await session.listings(), results);
    const job = await withRenderedApps(session, given, output);
    if (remove !== undefined) await doomed.addRemovalOf(await doomed.listings.find(remove, '--remove'));
    else await checkDeploy(session, job, { verdicts, doomed, results }, output.progress);

    output.progress('Looking for what else would be deleted');
    await doomed.followUp();
    await reportDeletions(session, doomed, verdicts, consent, job.rendered);
    results.expired = expiredRules(given.policy.config);
    results.warn(...(job.source?.warnings ?? []), ...apps.releases.warnings, ...consent.warnings());
  });
}

async function checkDeploy(
  session: Session,
  given: CheckJob,
  { verdicts, doomed, results }: { verdicts: Verdicts; doomed: Doomed; results: Results },
  progress: Progress,
): Promise<void> {
  const { deploy, app, isComplete, rendered } = given;
  const own =
    isComplete && !deploy && app !== undefined ? await doomed.listings.find(app, '--app') : undefined;
  const job = own
    ? { ...given, scope: inNamespaceOf(own, given.scope) }
    : { ...given, ...(await withPlacedSource(session, given)) };
  const { source } = job;
  // Among apps, -n has chosen the apps, and their manifests all have a namespace.
  const scope = rendered ? { ...job.scope, namespaces: [] } : job.scope;
  const placed = source?.manifests
    ? inNamespaces(session, source.manifests, scope)
    : await inReleases(session, job.scope, results);

  const lister = own ?? (deploy && (await releaseOf(deploy, doomed.listings, results)));
  if (source && !deploy && !own && !rendered) results.warn(NOT_COMPLETE);
  const staying = [...placed, ...inNamespaces(session, source?.unreadable ?? [], scope)];
  if (lister)
    await doomed.addDroppedBy(
      lister,
      staying.map((each) => candidateFor(session, each).result),
      deploy?.stated.installs,
    );
  if (deploy && !deploy.stated.isAnotherUser) await spareUndeletable(session, deploy, doomed, verdicts);
  for (const { lister, manifests, unreadable, hooks } of rendered?.all ?? [])
    await doomed.addDroppedBy(lister, [...manifests, ...unreadable, ...hooks].map(refOf));
  const deletedFirst = [...doomed.going.values()]
    .filter(({ by }) => by?.lister.deletesFirst)
    .map(({ live }) => live);

  if (deploy?.unchecked) results.addGap('the deploy command', deploy.unchecked);
  for (const result of deploy ? refusalsOf(deploy) : []) verdicts.add(result);
  await checkApplies(
    session,
    { ...job, deletedFirst },
    placed,
    { verdicts, results, own, record: deploy?.record },
    progress,
  );
  if (rendered) await addAppFindings(session, job, rendered, { verdicts, results });
  if (verdicts.isEmpty && doomed.going.size + doomed.abandoned.size === 0 && !results.isIncomplete)
    results.addGap('nothing to check', whyNothing(given));
  for (const live of verdicts.recreated) doomed.addRecreated(live);
  for (const { live, next } of verdicts.changedApps) await doomed.addReinstallOf(live, next);
}

function whyNothing({ source, deploy, app }: CheckJob): string {
  if (!source)
    return "there is no Helm release in scope. To check another deployer's objects, name its rendered manifests.";
  if (app !== undefined && source.manifests?.length)
    return `${app} has none of these objects. If they are all its own, add --complete.`;
  return deploy ? 'the deploy command deploys no objects.' : 'every manifest was left out.';
}

/** Where its user may not delete a dropped object, Helm 4 fails, and Helm 3 goes on. */
async function spareUndeletable(
  session: Session,
  deploy: Deploy,
  doomed: Doomed,
  verdicts: Verdicts,
): Promise<void> {
  const message = 'the deploy drops it, and its user may not delete it';
  async function spare(live: KubeObject): Promise<void> {
    const ref = refOf(live);
    if (await mayDelete(session.cluster, session.typeOf(ref), ref)) return;
    doomed.spare(live, "The deploy's user may not delete it.");
    if (deploy.failsUnlessDeleted)
      verdicts.add(
        withVerdict(
          { context: deploy.context, ...ref, status: 'review' },
          refusedUnsent(message, ASK_FOR_THE_RIGHT),
        ),
      );
  }
  await pMap(doomed.objects, spare, { concurrency: session.connection.concurrency });
}

/** All of an app's manifests are its own, so those that name no namespace go where it deploys. */
function inNamespaceOf({ destination }: Lister, scope: Scope): Scope {
  return scope.namespaces.length > 0 || destination === undefined
    ? scope
    : { ...scope, namespaces: [destination] };
}

/** The release that a Helm command deploys, if it exists and Helm has printed all its manifests. */
async function releaseOf(
  { stated, isWhole }: Deploy,
  listings: Listings,
  results: Results,
): Promise<Lister | undefined> {
  if (!stated.release || !isWhole) return undefined;
  const lister = await listings.ofRelease(stated.release);
  if (!lister && !stated.installs)
    results.warn("Deletions were not checked: the release's record was not found in the cluster.");
  return lister;
}
