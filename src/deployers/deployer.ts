import type { Basis, DeployerFacts, Skip, Subject } from '../compare/index.js';
import type { KubeObject } from '../model/object/object.js';
import type { Entry, Identity } from '../model/ownership/entry.js';
import type { App, AppFailure, AppKind, Marks, ReleaseName } from './apps/app.js';
import type { ReleaseRevision, Releases } from './helm/releases.js';

/** All that is particular to one program that deploys objects. */
export interface Deployer extends Pick<
  DeployerFacts,
  'prunes' | 'nextApply' | 'sharesObjects' | 'isStrict' | 'triesAllFirst' | 'encode'
> {
  /** The name on its Apply entry. */
  manager: string;
  /** The labels and annotations that it adds to what it applies, and that rendered manifests lack. */
  marks: Pick<RegExp, 'test'>;
  /** It is known to add nothing else. */
  addsOnlyMarks?: true;
  /** Its Apply entry makes it the deployer only where no other deployer has one. */
  lastResort?: true;
  /** Its server-side applies overwrite what other managers own, rather than conflict. */
  forces?: true;
  /** It runs in a cluster, with an account of its own. */
  isController?: true;
  /** What it makes of a manifest before it sends that. */
  sends?(manifest: KubeObject): KubeObject;
  /** Whether it leaves out the fields that this object's type does not have. */
  dropsUnknownFields?(object: KubeObject): boolean;
  /** Whether the object's marks, in its manifest or live, or its app tell it to replace the object or to re-create it. */
  overwrites?(
    manifest: KubeObject,
    live: KubeObject,
    known: { app?: App; forcedByFleet?: ReadonlySet<string>; isServerSide: boolean },
  ): Pick<DeployerFacts, 'replaces' | 'recreates' | 'refusal'>;
  /** It deploys through a Helm release, so a move between two such deployers keeps the record. */
  usesRelease?: true;
  /** The managers whose Update entries on this object are their live work. `type` is `group/Kind`. */
  atWork?(type: string, object: KubeObject): string[] | false;
  /** The names on its Update entries when it applies client-side, and what turns server-side apply on. */
  clientSide?: { managers: string[]; cure: string; always?: true };
  /** Whether its tracking marks are on the object. */
  tracks?(object: KubeObject, app: App | undefined): boolean;
  /** What its own records say of the object. `release` is the one that a deploy command names. */
  recorded?(
    object: KubeObject,
    known: { entries: readonly Writer[]; app?: App; releases?: Releases; release?: ReleaseName },
  ): Recorded | undefined;
  /** Labels or annotations, with the values, in lower case, that opt an object out. */
  optOuts?: [key: string, values: string[]][];
  /** Whether it does not apply an object that has this manifest. */
  passesOver?(manifest: KubeObject, live: KubeObject): boolean;
  /** Why its options on the object, in Git or live, rule out a server-side apply. */
  objectOptions?(inGit: KubeObject, live: KubeObject): Skip | undefined;
  /** The entries that it takes over by itself, unguarded, at its next apply. */
  takeover?: {
    by: string;
    always?: true;
    /** It does so before the apply, which is not forced. */
    first?: true;
    /** Whether the object's marks turn it off. */
    isOff?(object: KubeObject): boolean;
    takes(entry: Entry, spared: readonly string[], app?: App): boolean;
  };
  /** What to warn of when its objects are handed to another deployer. */
  whenLeft?: string;
  apps?: AppKind;
  /** The app that the object's marks name. Argo CD's do not always say in which namespace that is. */
  appNamedBy?(object: KubeObject): { namespace?: string; name: string } | undefined;
  /** The mark, as `KEY: VALUE`, by which the object is meant to outlive its app. */
  keepMarkOn?(object: KubeObject): string | undefined;
  /** It has no Apply entry, and its Update entry is the only guide to what it declares. */
  declaresByUpdate?: true;
}

/** What controllers that force, and apply again at intervals, have in common. */
export const RECONCILES = {
  isController: true,
  forces: true,
  prunes: 'by-itself',
  nextApply: 'the next reconcile',
} as const;

/** An entry without its fields, which most objects never need to have parsed. */
export type Writer = Identity & { time?: string };

export interface Recorded
  extends Pick<Subject, 'alsoDeployed' | 'alsoNext'>, Pick<DeployerFacts, 'listedSince' | 'lackedUntil'> {
  basis?: Basis;
  last?: KubeObject;
  /** From an apply that failed. */
  next?: KubeObject;
  adds?: Marks;
  /** How the next apply will go, where the record settles that. */
  clientSide?: boolean;
  /** Whether a server-side apply would first take over the deployer's own Update entry. */
  absorbs?: boolean;
  /** Why the deployer will not apply the object again. */
  notApplied?: Skip;
  /** That is only because its records lack the object. */
  isUnlisted?: true;
  locked?: Skip;
  refusal?: DeployerFacts['refusal'];
  /** Why the record is too doubtful to delete by: another lists the object too, or a later one may be missing. */
  contested?: Skip;
  release?: ReleaseRevision;
  failure?: AppFailure;
}
