import type { KubeObject } from '../model/object/object.js';
import type { Exemptions } from '../policy/index.js';
import type { AppKind } from './app.js';

/** All that is particular to one program that deploys objects. */
export interface Deployer {
  /** The name on its Apply entry. */
  manager: string;
  /** The labels and annotations that it adds to what it applies, and that rendered manifests lack. */
  marks: RegExp;
  /** A target only where no other deployer is. */
  lastResort?: true;
  /** Where its Update entries are its live work and never its past. `kinds` is tested on `group/Kind`. */
  worksOn?: { managers: string[]; kinds: RegExp };
  /** The names on its Update entries when it applies client-side, and what turns server-side apply on. */
  clientSide?: { managers: string[]; cure: string };
  /** Labels or annotations, with the values, in lower case, that opt an object out. */
  optOuts?: [key: string, values: string[]][];
  /** What its options on the object itself say. */
  objectOptions?(object: KubeObject): Exemptions;
  /** The entries that it takes over by itself, unguarded, at its next apply. */
  takeover?: { by: string; takes(manager: string): boolean };
  /** What to warn of when its objects are handed to another deployer. */
  whenLeft?: string;
  apps?: AppKind;
}
