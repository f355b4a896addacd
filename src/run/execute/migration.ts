import type { DeployerFacts } from '../../compare/index.js';
import type { ReleaseName } from '../../deployers/index.js';
import type { Forecast, Health } from '../../forecast/index.js';
import type { Write } from '../../kube/index.js';
import type { Path } from '../../model/fieldset/path.js';
import type { JsonObject } from '../../model/json/value.js';
import type { KubeObject } from '../../model/object/object.js';
import type { Identity } from '../../model/ownership/entry.js';
import type { Repair } from '../../repair/index.js';
import type { Candidate } from '../load/listed.js';
import type { RecordedWrite } from '../past/recorded.js';
import type { Deferral } from '../result.js';

/** Everything needed to carry out one object's plan. */
export interface Migration extends Pick<Repair, 'needsSource' | 'needsDeploy'> {
  write: Write;
  /** The version that the forecast's paths are spelled for. The write may go through another. */
  apiVersion: string;
  /** The Helm release whose record the plan went by. */
  release?: ReleaseName;
  forecast: Forecast;
  /** The forecast for the journal. */
  recordedForecast: Forecast;
  next?: KubeObject;
  deployer: DeployerFacts;
  /** The entry that receives what is handed over. */
  newOwner?: Identity;
  /** Its purpose is that the deployer's apply passes, forced or not. */
  unblocks?: boolean;
  /** The object's health before the write, if a health check is to follow it. */
  health?: Health;
  /** Reads and plans the object again. It throws, also on a conflict. */
  replan: () => Promise<Prepared>;
  valueless: Path[];
  values?: JsonObject;
}

/** An object that has been planned and forecast. */
export interface Prepared extends Required<Candidate> {
  /** Absent if there is nothing to write. */
  migration?: Migration;
  /** Why a plan that is made again after a conflict must wait after all, if it must. */
  defer?: (migration: Migration) => Deferral | undefined;
  /** A health check follows the write of an object that reports its health. */
  watches?: boolean;
  /** There is work to do once the user confirms the inferred deployer. */
  needsConsent?: boolean;
  /** Once it has been carried out. */
  written?: RecordedWrite;
  /** It failed, but may have been written all the same. */
  unconfirmed?: boolean;
}
