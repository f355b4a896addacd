import type { KubeObject } from '../../model/object/object.js';
import { isApplyOf } from '../../model/ownership/entry.js';
import type { Delivery, Subject } from '../../plan/index.js';
import type { Cast, Exemptions, Policy, Skip } from '../../policy/index.js';
import type { AppFailure, AppReport } from '../apps/app.js';
import type { Apps } from '../apps/apps.js';
import { NO_EXEMPTIONS } from '../apps/ignore-rules.js';
import type { Deployer } from '../deployer.js';
import { releaseNamedBy } from '../helm/recorded.js';
import type { ReleaseRevision } from '../helm/releases.js';
import { deployerNamed } from '../list.js';
import { detectDeployer, isClientSideWrite, managersAtWork, writersOf, type Detected } from './detect.js';
import type { Circumstances, DeliveryFacts } from './facts.js';
import { asApplied, presumedAdded } from './manifest.js';
import { mayBeOverwritten, NEEDS_MANIFEST, whyHandsOff, whyNoTarget, whyNotNow } from './skips.js';

/** How an object is deployed and what its deployer wants, with what only reports say of that. */
export interface Deployed extends Pick<Subject, 'delivery' | 'basis' | 'last' | 'next'> {
  /** The deployer that the object has now, whatever `--to` says. */
  current?: string;
  app?: AppReport;
  release?: ReleaseRevision;
  failure?: AppFailure;
  warnings: string[];
  /** Opt-outs that may bear on the object and were not checked, as a sentence. */
  unchecked?: string;
}

export function deployedState(live: KubeObject, circumstances: Circumstances): Deployed {
  const { policy, rendered, apps } = circumstances;
  const [entries, atWork] = [writersOf(live), managersAtWork(live)];
  const detected = detectDeployer(live, entries, atWork, apps);
  const target = policy.to ?? detected.deployer?.manager;
  const deployer = deployerNamed(target);
  const about = apps?.about(live, target);
  const app = about?.app;
  const recorded = speaks(deployer, detected)
    ? deployer?.recorded?.(live, { entries, app, releases: apps?.releases })
    : undefined;
  const inGit = rendered
    ? { ...live, metadata: { ...live.metadata, annotations: rendered.metadata.annotations ?? {} } }
    : live;
  const facts: DeliveryFacts = {
    policy,
    rendered,
    pending: circumstances.pending,
    live,
    entries,
    detected,
    target,
    deployer,
    about,
    recorded,
    inGit,
  };

  const exemptions = (target !== undefined && app?.exemptions(inGit)) || NO_EXEMPTIONS;
  const clientSide = whyClientSide(facts, exemptions);
  const cast = {
    target,
    atWork,
    pinned: policy.live,
    own: clientSide && deployer && [deployer.manager, ...(deployer.clientSide?.managers ?? [])],
  };
  const { last, next } = desiredStates(facts, cast);
  const basis = rendered ? 'source' : ((next && recorded?.basis) ?? 'ownership');
  const idle = recorded?.notApplied ?? app?.notApplied?.(live);
  // A source brings back an object that was left behind, but it renders hooks and crds/ too.
  const notApplied = rendered && (idle?.leftBehind ?? policy.to) ? undefined : idle;
  const failure = app?.failure ?? recorded?.failure;

  const skip =
    whyNoTarget(facts, next !== undefined) ??
    about?.skip ??
    (notApplied && clientSide ? { ...notApplied, reason: clientSide.reason } : notApplied) ??
    (last ? undefined : clientSide) ??
    (policy.now ? whyNotNow(facts, last) : undefined) ??
    (policy.unblock && !next ? NEEDS_MANIFEST : undefined);
  const takeover = clientSide ? undefined : deployer?.takeover;
  const delivery: Delivery = {
    target,
    atWork,
    pinned: policy.live,
    own: cast.own,
    managers: exemptions.managers,
    paths: exemptions.paths,
    handsOff:
      whyHandsOff(live, next) ??
      (exemptions.skip?.reason === 'opted-out' ? exemptions.skip : recorded?.locked),
    skip: skip ?? (policy.unblock ? clientSide : undefined),
    clientSide: clientSide &&
      last && { ...clientSide, hint: `${clientSide.hint} Or delete its leftovers with migrate --now.` },
    unforced: deployer?.unforced,
    absorbs: deployer?.usesRelease && (recorded?.absorbs ?? policy.to !== undefined),
    omitsSecrets: deployer?.usesRelease,
    takesOver:
      takeover &&
      ((entry) =>
        entry.manager !== target &&
        !entry.subresource &&
        takeover.takes(entry, inGit.metadata, exemptions.managers)),
    doubt:
      basis !== 'ownership'
        ? undefined
        : failure
          ? 'failing'
          : policy.now && mayBeOverwritten(facts, cast)
            ? 'overwritten'
            : undefined,
  };
  const { release } = recorded ?? {};
  return {
    delivery,
    basis,
    last,
    next,
    current: detected.deployer?.manager,
    app: app?.report(inGit),
    release,
    failure,
    warnings: about?.warnings ?? [],
    unchecked: about?.unchecked,
  };
}

/** The reads that `deployedState` needs done for this object, if any are left. */
export function readRecords(live: KubeObject, policy: Policy, apps: Apps): Promise<unknown> | undefined {
  if (!releaseNamedBy(live)) return undefined;
  const detected = detectDeployer(live, writersOf(live), managersAtWork(live), apps);
  const deployer = deployerNamed(policy.to) ?? detected.deployer;
  const name = deployer && (apps.appOf(live, deployer.manager)?.release ?? releaseNamedBy(live));
  if (!name || !deployer.usesRelease || !speaks(deployer, detected)) return undefined;
  const own = apps.releases.read(name);
  // Only a look at every release shows that no other lists the object.
  return policy.now ? Promise.all([own, apps.releases.readAll(name.namespace)]) : own;
}

/** Old deployers leave their records behind, so a record counts only while it is the present deployer's. */
function speaks(deployer: Deployer | undefined, { deployer: current }: Detected): boolean {
  return (
    current === undefined ||
    current === deployer ||
    (current.usesRelease === true && deployer?.usesRelease === true)
  );
}

function desiredStates(
  { live, rendered, recorded, deployer, target, about, policy, pending }: DeliveryFacts,
  cast: Cast,
): Pick<Subject, 'last' | 'next'> {
  const coming = rendered ?? recorded?.next ?? recorded?.last;
  if (!coming || target === undefined) return {};
  const byApp = about?.app?.adds?.(live);
  const adds = {
    labels: { ...recorded?.adds?.labels, ...byApp?.labels },
    annotations: { ...recorded?.adds?.annotations, ...byApp?.annotations },
  };
  const presumed = recorded?.last ? undefined : presumedAdded(live, cast, policy, pending);
  const applied = (manifest: KubeObject) =>
    asApplied(
      manifest,
      live,
      adds,
      (map, key) => deployer?.marks.test(key) === true || presumed?.(map, key) === true,
    );
  const last = recorded?.last && applied(recorded.last);
  return { last, next: coming === recorded?.last ? last : applied(coming) };
}

function whyClientSide(
  { deployer, entries, policy, recorded, inGit }: DeliveryFacts,
  { skip }: Exemptions,
): Skip | undefined {
  // Together they ask what the switch to server-side would do.
  if (!deployer || (policy.to && policy.unblock)) return undefined;
  const bySetting = skip?.reason === 'client-side' ? skip : undefined;
  const hasApplied = entries.some((entry) => isApplyOf(entry, deployer.manager));
  const { clientSide } = deployer;
  const manager = entries.find((entry) => isClientSideWrite(entry, deployer))?.manager ?? deployer.manager;
  const byHistory = clientSide && !policy.to && (recorded?.clientSide ?? !hasApplied);
  const hint = `${manager} deploys it client-side. First ${clientSide?.cure ?? ''}.`;
  return (
    deployer.objectOptions?.(inGit) ??
    (byHistory && !(bySetting && hasApplied) ? { reason: 'client-side', hint } : bySetting)
  );
}
