import { UsageError } from '../../errors.js';
import { objectsInText } from '../../input/index.js';
import type { Cluster, Discovery } from '../../kube/index.js';
import { tryParseJson } from '../../model/json/text.js';
import { textAt } from '../../model/json/value.js';
import type { KubeObject, ObjectRef } from '../../model/object/object.js';
import { clip } from '../../model/text/printable.js';
import type { Destination } from '../command/cluster.js';
import { plainMessage } from '../command/messages.js';
import { withoutAnyPart } from '../command/typed-values.js';
import type { Checkout } from './checkout.js';

/** Why one app has no manifests, as a clause. The other apps go on. */
export class NotRendered extends Error {}

/** Where in Git an app's manifests come from. */
export interface Origin {
  /** As `repositoryOf` spells it. */
  repository: string;
  /** `HEAD` stands for the default branch. */
  revision: string;
  /** Absent where only the checkout can tell. */
  isBranch?: boolean;
  /** Why a checkout is not enough to render it, as a clause. */
  obstacle?: string;
}

export interface AppManifests {
  manifests: KubeObject[];
  /** The objects that the app deploys, and whose manifests the program leaves out. */
  withheld?: ObjectRef[];
  /** They are from a chart, which may draw values at random. */
  mayVary?: boolean;
  /** The live objects that went into the manifests, such as a ConfigMap of variables. */
  inputs?: KubeObject[];
  warnings?: string[];
}

/** Gets one controller's manifests from that controller's own program. A UsageError holds for all its apps. */
export interface AppRenderer {
  /** The controller deploys objects that are marked as hooks like any other. */
  hasNoHooks?: boolean;
  originsOf(app: KubeObject): Promise<Origin[]>;
  /** The commits at which the cluster is meant to match the app's files. */
  commitsOf(app: KubeObject): string[];
  /** `next` is the app as the checkout has it, which may be `live` itself. */
  fromCheckout(live: KubeObject, next: KubeObject, checkout: Checkout): Promise<AppManifests>;
  /** Absent where the controller cannot be asked. */
  fromController?(live: KubeObject): Promise<AppManifests>;
}

export interface RenderSite {
  cluster: Cluster;
  discovery: Discovery;
  /** For a program that is to reach the same cluster, as the same user. */
  destination: Destination;
  env: NodeJS.ProcessEnv;
  /** Must hear of each value of a Secret before anything can print it. */
  hide: (values: string[]) => void;
}

const LONGEST_MESSAGE = 600;

/** What a program has complained of, on one line. Both put a prefix before that, and Argo CD logs it as JSON. */
export function complaintIn(stderr: string, secrets: string[] = []): string {
  const lines = stderr.split('\n').map((line) => textAt(tryParseJson(line), 'msg') ?? line);
  const message = plainMessage(lines.join(' ')).replace(/^✗ |rpc error: code = \w+ desc = /g, '');
  return clip(
    withoutAnyPart(
      message,
      secrets.map((text) => ({ key: '', text })),
    ),
    LONGEST_MESSAGE,
  );
}

export async function manifestsFrom(program: string, stdout: Buffer): Promise<KubeObject[]> {
  try {
    return (await objectsInText(stdout, `what ${program} printed`)).map(({ object }) => object);
  } catch (error) {
    throw error instanceof UsageError ? new NotRendered(error.message) : error;
  }
}
