import type { FieldSet } from '../model/fieldset/set.js';
import type { KubeObject } from '../model/object/object.js';
import type { Entry } from '../model/ownership/entry.js';
import type { Versions } from '../model/ownership/versions.js';
import type { IgnoreStep, Skip } from './exemptions.js';

/** An object, and the facts that are known about it before any dry run. No policy flag changes them. */
export interface Subject {
  live: KubeObject;
  /** The object has its content, not just its metadata. */
  whole: boolean;
  versions?: Versions;
  deployer: DeployerFacts;
  basis: Basis;
  /** What the deployer last applied, where a record tells. Otherwise its Apply entry stands for that. */
  last?: KubeObject;
  /** What it will apply, where that or `last` is known. */
  next?: KubeObject;
  /** Where the user gave `next`: both manifests as they were written, with the status and all of the metadata. */
  written?: { last?: KubeObject; next: KubeObject };
  /** Where a chart has given `next`: the manifest from a second render. */
  renderAgain?: () => Promise<KubeObject | undefined>;
  /** And from two renders in which its `lookup` finds nothing. */
  renderTwiceAsNew?: () => Promise<(KubeObject | undefined)[]>;
  /** The entries at other API versions than `next`'s, where the server fails the apply on one. `live` is then at `next`'s. */
  oldEntries?: Entry[];
  /** What else may be running: the object in each revision that has failed since `last`, and `last`'s other copies. */
  alsoDeployed?: KubeObject[];
  /** Where a chart renders the object several times, the copies that come before `next`. */
  alsoNext?: KubeObject[];
  /** What the deployer owns only because an earlier run gave it that to delete. */
  pending?: FieldSet;
  /** The claims that earlier runs took away, on values that have not changed since. They tell who wrote those. */
  earlierClaims?: Entry[];
  /** What the config file says of managers, as names or globs. */
  configuredManagers?: { old?: string[]; live?: string[]; forced?: string[] };
}

/** All that it takes to tell who is behind an entry. */
export type OwnerFacts = Pick<Subject, 'live' | 'last' | 'next' | 'configuredManagers'> & {
  deployer: Pick<DeployerFacts, 'manager' | 'names' | 'activeManagers' | 'clientSide'> &
    Partial<DeployerFacts>;
};

/** Where the wanted state comes from. `ownership` gives paths, and no values. */
export type Basis = 'source' | 'release' | 'last-applied' | 'ownership';

/** Who deploys one object, and how. */
export interface DeployerFacts {
  /** The name under which it writes. Absent if the object has no deployer. */
  manager?: string;
  /** Every name on its own entries, `manager` included. */
  names: string[];
  /** Only the evidence on the object says that it is the deployer. That is enough to read, and not to write. */
  inferred?: true;
  /** With `inferred`: the evidence is that its app or release lists the object. */
  listed?: true;
  /** Set where it applies client-side. The hint says how to switch. */
  clientSide?: Skip;
  /** Its applies do not force, and so can conflict. */
  unforced?: boolean;
  /** It makes its own Update entry part of its Apply entry before it applies. */
  absorbs?: boolean;
  /** When a field that is handed over to it gets deleted. */
  prunes: 'by-itself' | 'at-next-deploy' | 'never';
  /** Its next apply, in its own words: "your next `helm upgrade`". */
  nextApply: string;
  /** Whether it takes this entry over by itself, unguarded. */
  takesOver?(entry: Entry): boolean;
  /** Every version of it does so. Otherwise a forecast warns of the takeover, and no verdict counts on it. */
  alwaysTakesOver?: boolean;
  /** It does so before it applies, and so meets no conflict with those entries. */
  takesOverFirst?: boolean;
  /** It installs whole objects, and never merely patches one. */
  installsWhole?: boolean;
  /** It may be one of several pipelines that each deploy a part of the object. */
  sharesObjects?: boolean;
  /** It has no Apply entry, and its Update entry is the only guide to what it declares. */
  declaresByUpdate?: true;
  /** With `sharesObjects`: its manifest only adds metadata to an object that was there before. */
  onlyPatches?: boolean;
  /** The time of its oldest stored Helm revision that lists the object, in seconds. */
  listedSince?: number;
  /** The latest time at which it cannot have had the object: its app or release was not yet made, or lacked the object. */
  lackedUntil?: number;
  /** Client-side, it sends a custom resource only what differs between its last manifest and the next. */
  ignoresLiveCustomResources?: boolean;
  /** Client-side, it sends the whole manifest in place of the live object. */
  replaces?: boolean;
  /** Client-side, it stores the manifest in the last-applied annotation. */
  keepsLastApplied?: boolean;
  /** The object is new to its release, so it takes the next manifest for the last one too. */
  adopts?: boolean;
  /** It deletes the object and makes it anew: each time, or where the server finds the change invalid. One that `fails` gets only as far as deleting it. */
  recreates?: 'always' | 'if-invalid' | 'fails';
  /** It has the server refuse a field that the type does not have. */
  isStrict?: boolean;
  /** It runs with the user's own rights, and is no controller with an account of its own. */
  hasUsersRights?: boolean;
  /** It dry-runs all its objects before it applies any, so none can make room for another. */
  triesAllFirst?: boolean;
  /** Adds what its own encoding of a manifest adds. */
  encode?: (manifest: KubeObject) => KubeObject;
  /** It leaves out a manifest's fields that the type does not have, where the server would refuse them. */
  dropsUnknownFields?: boolean;
  /** Why it will refuse to deploy the object at all, before it sends anything. */
  refusal?: { message: string; hint: string };
  /** A rendered manifest may lack Secret data that a real apply would have. */
  omitsSecrets?: boolean;

  /** Managers whose Update entry on this object is their ongoing work, as a controller's is on its own kinds. */
  activeManagers: string[];
  /** The names under which other deployers have written the object client-side. */
  rivalManagers: string[];
  /** Managers whose entries the deployer's settings say are wanted. */
  ignoredManagers: string[];
  /** Paths that its settings say to leave, with all that is under them. */
  ignoredPaths: IgnoreStep[][];

  /** Its last apply failed. */
  failing?: boolean;
  /** When it last reported that the cluster matches its manifests, in seconds. */
  inSyncAt?: number;

  /** Why nothing at all may be written. */
  handsOff?: Skip;
  /** With `handsOff`: the deployer applies the object all the same, so it can still be checked. */
  stillApplies?: boolean;
  /** Why the object cannot be compared with what is wanted. API versions are still repaired. */
  skip?: Skip;
  /** Why fields may be handed over, but not deleted by fieldmend itself. */
  unsafeToDelete?: Skip;
  /** Set where a deploy command applies the object without displacing its deployer. The hint says why. */
  appliesBeside?: Skip;
}
