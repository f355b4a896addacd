import type { Subject } from '../../compare/index.js';
import type { FieldSet } from '../../model/fieldset/set.js';
import type { KubeObject } from '../../model/object/object.js';
import type { ReleaseName } from '../apps/app.js';
import type { About, Apps } from '../apps/apps.js';
import type { Deployer, Recorded, Writer } from '../deployer.js';
import type { Detected } from './infer.js';

/** The user's word on who deploys, and how: `--to`, or a deploy command. */
export interface Stated {
  manager?: string;
  serverSide?: boolean;
  force?: boolean;
  /** If `manager` is found to deploy client-side, the user means just that, and no switch to server-side. */
  confirms?: boolean;
  byCommand?: boolean;
  release?: ReleaseName;
}

export interface DeliveryInputs {
  stated: Stated;
  /** Every release of the namespace has been read, as it is for a run that may delete. */
  everyRelease?: boolean;
  configuredManagers?: Subject['configuredManagers'];
  /** The object's manifest in `--source`. */
  rendered?: KubeObject;
  /** Where a chart renders the object several times, the copies that come before that. */
  renderedCopies?: KubeObject[];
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
