import type { DeployerFacts } from '../compare/index.js';
import type { ReleaseName } from './apps/app.js';

/** The user's word on who deploys, and how: `--to`, or a deploy command. */
export interface Stated extends Pick<DeployerFacts, 'replaces' | 'recreates'> {
  manager?: string;
  serverSide?: boolean;
  force?: boolean;
  /** If `manager` is found to deploy client-side, the user means just that, and no switch to server-side. */
  confirms?: boolean;
  byCommand?: boolean;
  release?: ReleaseName;
  /** Helm installs the release, and so goes by no earlier revision. */
  installs?: boolean;
  /** Helm merges the custom resources that it adopts with the live ones, as it does at an install with `--take-ownership`. */
  mergesAdopted?: boolean;
  /** The command lets the server drop the fields that a type does not have. */
  isLenient?: boolean;
  /** The keys of the labels and annotations that the command's flags add. */
  marks?: string[];
  /** The command logs in or impersonates differently, so fieldmend's rights say nothing of its own. */
  isAnotherUser?: boolean;
}
