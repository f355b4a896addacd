import type { KubeObject } from '../model/object/object.js';
import type { Entry, Identity } from '../model/ownership/entry.js';
import type { Basis } from '../plan/index.js';
import type { Skip } from '../policy/index.js';
import type { App, AppFailure, AppKind, Marks } from './apps/app.js';
import type { ReleaseRevision, Releases } from './helm/releases.js';

/** All that is particular to one program that deploys objects. */
export interface Deployer {
  /** The name on its Apply entry. */
  manager: string;
  /** The labels and annotations that it adds to what it applies, and that rendered manifests lack. */
  marks: RegExp;
  /** Its Apply entry makes it the deployer only where no other deployer has one. */
  lastResort?: true;
  /** Its applies do not force. */
  unforced?: true;
  /** It deploys through a Helm release, so a move between two such deployers keeps the record. */
  usesRelease?: true;
  /** The managers whose Update entries on this object are their live work. `type` is `group/Kind`. */
  atWork?(type: string, object: KubeObject): string[] | false;
  /** The names on its Update entries when it applies client-side, and what turns server-side apply on. */
  clientSide?: { managers: string[]; cure: string };
  /** Whether its tracking marks are on the object. */
  tracks?(object: KubeObject, app: App | undefined): boolean;
  /** What its own records say of the object. */
  recorded?(
    object: KubeObject,
    known: { entries: readonly Writer[]; app?: App; releases?: Releases },
  ): Recorded | undefined;
  /** Labels or annotations, with the values, in lower case, that opt an object out. */
  optOuts?: [key: string, values: string[]][];
  /** Why its options on the object, as Git has it, rule out a server-side apply. */
  objectOptions?(object: KubeObject): Skip | undefined;
  /** The entries that it takes over by itself, unguarded, at its next apply. */
  takeover?: { by: string; takes(entry: Entry, marks: Marks, spared: readonly string[]): boolean };
  /** What to warn of when its objects are handed to another deployer. */
  whenLeft?: string;
  apps?: AppKind;
}

/** An entry without its fields, which most objects never need to have parsed. */
export type Writer = Identity & { time?: string };

export interface Recorded {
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
  locked?: Skip;
  /** Another record lists the object too. */
  contested?: Skip;
  release?: ReleaseRevision;
  failure?: AppFailure;
}
