import {
  isMetadataPatch,
  type DeployerFacts,
  type Exemptions,
  type Skip,
  type Subject,
} from '../../compare/index.js';
import { lacksNamespace } from '../../model/object/namespace.js';
import type { KubeObject } from '../../model/object/object.js';
import { isApplyOf, parseEntries } from '../../model/ownership/entry.js';
import { matchesGlob } from '../../model/text/glob.js';
import type { App, AppFailure, AppReport } from '../apps/app.js';
import { NO_EXEMPTIONS } from '../apps/ignore-rules.js';
import type { Deployer } from '../deployer.js';
import { rancherFleet } from '../generic.js';
import { isAdopting, whyHelmRefuses } from '../helm/adoption.js';
import type { ReleaseRevision } from '../helm/releases.js';
import { DEPLOYERS } from '../list.js';
import { detectDeployer, isClientSideWrite, managersAtWork, statedDeployer, writersOf } from './detect.js';
import type { DeliveryFacts, DeliveryInputs } from './facts.js';
import type { Detected } from './infer.js';
import { isStillApplied, whyAppliesBeside, whyHandsOff, whyNoDeployer, whyUnsafeToDelete } from './skips.js';
import { wantedStates, type WantedStates } from './wanted-states.js';

/** How an object is deployed and what its deployer wants, with what only reports say of that. */
export interface Deployed extends Pick<Subject, 'deployer' | 'basis' | keyof WantedStates> {
  /** The deployer that the object has now, whatever `--to` says. */
  current?: string;
  /** The controllers that have deployed it before, and whose entries are still on it. */
  movedFrom?: string[];
  /** Its manifest was written without a namespace. */
  lacksNamespace?: boolean;
  app?: AppReport;
  release?: ReleaseRevision;
  failure?: AppFailure;
  warnings: string[];
  /** Opt-outs that may bear on the object and were not checked, as a sentence. */
  unchecked?: string;
}

export function deployedState(live: KubeObject, inputs: DeliveryInputs): Deployed {
  const activeManagers = managersAtWork(live);
  const facts = gatherFacts(live, activeManagers, inputs);
  const { stated, rendered, entries, detected, target, deployer, about, recorded, inGit } = facts;
  const app = about?.app;
  const exemptions = (target !== undefined && app?.exemptions(inGit)) || NO_EXEMPTIONS;
  const clientSide = whyClientSide(facts, exemptions);
  const names =
    target === undefined ? [] : [target, ...((clientSide && deployer?.clientSide?.managers) ?? [])];
  const { last, next, written, alsoDeployed, alsoNext } = wantedStates(facts, {
    manager: target,
    names,
    activeManagers,
    clientSide,
  });
  const manifest = rendered ?? recorded?.last;
  const failure = app?.failure ?? recorded?.failure;
  const isTakeoverOff = deployer?.takeover?.isOff?.(rendered ?? live) === true;
  const takeover = clientSide || isTakeoverOff ? undefined : deployer?.takeover;
  const overwrites = deployer?.overwrites?.(rendered ?? live, live, {
    app,
    forcedByFleet: inputs.apps?.forcedByFleet,
    isServerSide: !clientSide,
  });
  const { replaces, recreates } = overwrites ?? stated;
  const adopts = isAdopting(facts);
  const optedOut = exemptions.skip?.reason === 'opted-out' ? exemptions.skip : undefined;
  const handsOff = whyHandsOff(live, next) ?? optedOut ?? recorded?.locked;
  const sharesObjects = deployer?.sharesObjects;
  const onlyPatches = sharesObjects === true && next !== undefined && isMetadataPatch(live, next, names);
  const { inferred, listed } = evidenceOf(facts, clientSide);

  return {
    deployer: {
      manager: target,
      names,
      clientSide,
      inferred,
      listed,
      unforced: !forces(facts),
      absorbs: deployer?.usesRelease && (recorded?.absorbs ?? stated.manager !== undefined),
      prunes: whenItPrunes(facts),
      nextApply: deployer?.nextApply ?? 'its next apply',
      takesOver: takeover && takeoverTest(takeover, target, exemptions.managers, app),
      alwaysTakesOver: takeover?.always,
      takesOverFirst: takeover?.first,
      installsWhole: deployer?.usesRelease,
      sharesObjects,
      declaresByUpdate: deployer?.declaresByUpdate,
      onlyPatches,
      listedSince: recorded?.listedSince,
      lackedUntil: Math.max(recorded?.lackedUntil ?? 0, app?.createdAt ?? 0) || undefined,
      ignoresLiveCustomResources: deployer?.usesRelease && !(adopts && stated.mergesAdopted),
      adopts,
      omitsSecrets: deployer?.usesRelease,
      replaces,
      keepsLastApplied: clientSide !== undefined && !deployer?.usesRelease && !replaces,
      recreates,
      isStrict: deployer?.isStrict,
      hasUsersRights: rendered && deployer && !deployer.isController && !stated.isAnotherUser,
      triesAllFirst: deployer?.triesAllFirst,
      encode: deployer?.encode,
      dropsUnknownFields: deployer?.dropsUnknownFields?.(live),
      refusal: recorded?.refusal ?? overwrites?.refusal ?? whyHelmRefuses(facts),
      activeManagers,
      rivalManagers: entries
        .filter((entry) => DEPLOYERS.some((each) => isClientSideWrite(entry, each)))
        .map(({ manager }) => manager)
        .filter((manager) => !activeManagers.includes(manager)),
      ignoredManagers: isTakeoverOff
        ? [...exemptions.managers, ...sparedIn(live, deployer)]
        : exemptions.managers,
      ignoredPaths: exemptions.paths,
      failing: failure !== undefined,
      inSyncAt: app?.inSyncAt,
      handsOff,
      stillApplies: handsOff && !optedOut && isStillApplied(facts, next),
      skip: whyNotComparable(facts, next, clientSide),
      appliesBeside: whyAppliesBeside(facts, onlyPatches),
      unsafeToDelete: inputs.everyRelease ? whyUnsafeToDelete(facts, last, clientSide) : undefined,
    },
    basis: rendered ? 'source' : ((next && recorded?.basis) ?? 'ownership'),
    last,
    next,
    written,
    alsoDeployed,
    alsoNext,
    lacksNamespace: manifest && lacksNamespace(manifest),
    current: detected.deployer?.manager,
    movedFrom: detected.movedFrom,
    app: app?.report(inGit),
    release: recorded?.release,
    failure,
    warnings: about?.warnings ?? [],
    unchecked: about?.unchecked,
  };
}

function takeoverTest(
  takeover: NonNullable<Deployer['takeover']>,
  deployer: string | undefined,
  spared: readonly string[],
  app: App | undefined,
): DeployerFacts['takesOver'] {
  return (entry) => entry.manager !== deployer && !entry.subresource && takeover.takes(entry, spared, app);
}

/** Where the deployer's takeover is turned off, the managers that it would have taken from are meant to keep their fields. */
function sparedIn(live: KubeObject, deployer: Deployer | undefined): string[] {
  const spared = parseEntries(live.metadata.managedFields).filter((entry) =>
    deployer?.takeover?.takes(entry, []),
  );
  return spared.map(({ manager }) => manager);
}

function gatherFacts(live: KubeObject, activeManagers: string[], inputs: DeliveryInputs): DeliveryFacts {
  const { rendered, apps } = inputs;
  const entries = writersOf(live);
  const detected = detectDeployer(live, entries, activeManagers, inputs);
  // After a move, `--to` only confirms the deployer, and asks for no switch to server-side apply.
  const isConfirmed = detected.movedFrom && detected.deployer.manager === inputs.move?.to;
  const stated = isConfirmed ? { force: inputs.stated.force } : inputs.stated;
  const { deployer, isSwitching } =
    stated.manager === undefined
      ? { deployer: detected.deployer, isSwitching: false }
      : statedDeployer(stated.manager, stated, detected, rendered !== undefined);
  const target = deployer?.manager;
  const about = apps?.about(live, target, inputs.speaker);
  const recorded = hasOwnRecords(deployer, detected)
    ? deployer?.recorded?.(live, {
        entries,
        app: about?.app,
        releases: apps?.releases,
        release: stated.release,
      })
    : undefined;
  const inGit = rendered
    ? { ...live, metadata: { ...live.metadata, annotations: rendered.metadata.annotations ?? {} } }
    : live;
  const found = { live, entries, detected, target, deployer, isSwitching, about, recorded, inGit };
  return Object.assign(found, inputs, { stated });
}

function evidenceOf(
  { stated, detected, recorded }: DeliveryFacts,
  clientSide: Skip | undefined,
): Pick<DeployerFacts, 'inferred' | 'listed'> {
  if (stated.manager !== undefined) return {};
  if (detected.by === 'inference') return { inferred: true };
  // Client-side, Fleet is a program that embeds Helm, and only its release tells what it deploys.
  const isFleetsRelease = detected.deployer === rancherFleet && clientSide && recorded?.last;
  return detected.by === 'listing' || isFleetsRelease ? { inferred: true, listed: true } : {};
}

/** A deploy command says for itself whether it forces. */
function forces({ deployer, stated, configuredManagers }: DeliveryFacts): boolean {
  if (stated.force) return true;
  if (!deployer || stated.byCommand) return false;
  const isConfigured = configuredManagers?.forced?.some((glob) => matchesGlob(glob, deployer.manager));
  return deployer.forces === true || isConfigured === true;
}

/** An app's own settings say whether its controller will apply again unasked. */
function whenItPrunes({ deployer, about, inGit }: DeliveryFacts): DeployerFacts['prunes'] {
  const reconciles = about?.app?.reconciles?.(inGit);
  if (reconciles !== undefined) return reconciles ? 'by-itself' : 'at-next-deploy';
  return deployer?.prunes ?? 'at-next-deploy';
}

function whyNotComparable(
  facts: DeliveryFacts,
  next: KubeObject | undefined,
  clientSide: Skip | undefined,
): Skip | undefined {
  const { live, stated, rendered, about, recorded } = facts;
  const noDeployer = whyNoDeployer(facts, next !== undefined) ?? about?.skip;
  if (noDeployer) return noDeployer;

  // A source brings back an object that was left behind. It renders hooks and crds/ too, and those stay skipped.
  const notApplied = recorded?.notApplied ?? about?.app?.notApplied?.(live);
  const isUnlisted = recorded?.isUnlisted ?? notApplied?.leftBehind;
  const isBroughtBack = rendered !== undefined && (isUnlisted ?? stated.manager) !== undefined;
  if (notApplied && !isBroughtBack) return notApplied;

  // A client-side deployer's entries do not tell what it declares.
  return next ? undefined : clientSide;
}

/** Old deployers leave their records behind, so a record counts only while it is the present deployer's. */
function hasOwnRecords(deployer: Deployer | undefined, { deployer: current, by }: Detected): boolean {
  if (by !== 'entry' || current === deployer) return true;
  // `kubectl apply` goes by the last-applied annotation, whoever wrote that.
  if (deployer?.clientSide?.always) return true;
  return current.usesRelease === true && deployer?.usesRelease === true;
}

function whyClientSide(
  { live, detected, about, deployer, isSwitching, entries, stated, recorded, inGit }: DeliveryFacts,
  { skip }: Exemptions,
): Skip | undefined {
  if (!deployer || (stated.serverSide && !deployer.clientSide?.always)) return undefined;
  const bySetting = skip?.reason === 'client-side' ? skip : undefined;
  const hasApplied = entries.some((entry) => isApplyOf(entry, deployer.manager));
  const { clientSide } = deployer;
  const manager = entries.find((entry) => isClientSideWrite(entry, deployer))?.manager ?? deployer.manager;
  const hint = `${manager} deploys it client-side. First ${clientSide?.cure ?? ''}.`;
  if (clientSide?.always) return { reason: 'client-side', hint };
  // With no entry of its own, only its app's settings tell how it will apply.
  const isSetServerSide = detected.by === 'listing' && about?.app?.isServerSide?.(inGit) === true;
  const byHistory =
    clientSide &&
    !isSwitching &&
    (stated.serverSide === false || (recorded?.clientSide ?? !(hasApplied || isSetServerSide)));
  return (
    deployer.objectOptions?.(inGit, live) ??
    (byHistory && !(bySetting && hasApplied) ? { reason: 'client-side', hint } : bySetting)
  );
}
