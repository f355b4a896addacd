import type { FieldSet } from '../../model/fieldset/set.js';
import type { KubeObject } from '../../model/object/object.js';
import type { Policy } from '../../policy/index.js';
import type { About, Apps } from '../apps/apps.js';
import type { Deployer, Recorded, Writer } from '../deployer.js';
import type { Detected } from './detect.js';

export interface Circumstances {
  policy: Policy;
  /** The object's manifest in `--source`. */
  rendered?: KubeObject;
  /** Absent for an object of a file. */
  apps?: Apps;
  pending?: FieldSet;
}

/** What has been found out about one object's deployer. */
export interface DeliveryFacts extends Circumstances {
  live: KubeObject;
  entries: Writer[];
  detected: Detected;
  target?: string;
  deployer?: Deployer;
  about?: About;
  recorded?: Recorded;
  /** The object with the annotations that Git has for it, where those are known. */
  inGit: KubeObject;
}
