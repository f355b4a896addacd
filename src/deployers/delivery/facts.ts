import type { Subject } from '../../compare/index.js';
import type { FieldSet } from '../../model/fieldset/set.js';
import type { KubeObject } from '../../model/object/object.js';
import type { App } from '../apps/app.js';
import type { About, Apps } from '../apps/apps.js';
import type { Deployer, Recorded, Writer } from '../deployer.js';
import type { Stated } from '../stated.js';
import type { Clues, Detected } from './infer.js';

export interface DeliveryInputs {
  stated: Stated;
  /** Every release of the namespace has been read, as it is for a run that may delete. */
  everyRelease?: boolean;
  onlyReads?: Clues['onlyReads'];
  move?: Clues['move'];
  configuredManagers?: Subject['configuredManagers'];
  /** The object's manifest in `--source`. */
  rendered?: KubeObject;
  /** Where a chart renders the object several times, the copies that come before that. */
  renderedCopies?: KubeObject[];
  /** The file of a chart that it was rendered from, where Helm's comment says so. */
  template?: string;
  /** Of several apps that list the object, the one that stands for all. */
  speaker?: App;
  /** Absent for an object of a file. */
  apps?: Apps;
  pending?: FieldSet;
}

/** What has been found out about one object's deployer. */
export interface DeliveryFacts extends DeliveryInputs {
  live: KubeObject;
  entries: Writer[];
  detected: Detected;
  target?: string;
  deployer?: Deployer;
  /** `--to` names the deployer in order to prepare for its server-side apply. */
  isSwitching: boolean;
  about?: About;
  recorded?: Recorded;
  /** The object with the annotations that Git has for it, where those are known. */
  inGit: KubeObject;
}
