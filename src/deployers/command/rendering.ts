import type { FileObject } from '../../input/index.js';
import type { KubeObject, ObjectRef } from '../../model/object/object.js';
import type { Stated } from '../delivery/facts.js';
import type { Agreement, NamedDestination } from './cluster.js';
import type { CommandLine } from './command-line.js';

/** A parsed command of one deployer, which has not been run. */
export interface Renderer {
  line: CommandLine;
  destination: NamedDestination;
  /** Runs it in a form that cannot write. */
  render(agreement: Agreement): Promise<Rendering>;
}

/** An object that the deploy would fail on before it applied anything to it. */
export interface Refusal extends ObjectRef {
  message: string;
  hint: string;
  lacksType?: true;
  /** The program meets it only once it has begun to write. */
  isLate?: boolean;
}

export interface Rendering {
  /** How the program applies them. */
  stated: Stated & { manager: string };
  /** With the namespace that each is deployed to. Absent if the program stopped before it printed them. */
  manifests?: FileObject[];
  /** The namespaces that the program creates by itself. */
  creates?: string[];
  refusals: Refusal[];
  /** Why nothing can be said of a deploy that may well succeed. */
  unchecked?: string;
  warnings: string[];
}

const MISSING_TYPE =
  /resource mapping not found for name: "(.*?)" namespace: "(.*?)" from ".*?": no matches for kind "(.*?)" in version "(.*?)"/g;

/** The objects whose type the cluster lacks, from an error of Helm or kubectl. */
export function missingTypesIn(error: string): Omit<Refusal, 'hint'>[] {
  return [...error.matchAll(MISSING_TYPE)].map(([, name = '', namespace, kind = '', apiVersion = '']) => ({
    apiVersion,
    kind,
    namespace: namespace || undefined,
    name,
    message: `the cluster does not serve ${kind} in ${apiVersion}`,
    lacksType: true,
  }));
}

export const CORRECT_THE_TYPE = 'Correct its apiVersion or kind, or install its CRD first.';

export function inNamespace(manifest: KubeObject, namespace: string): KubeObject {
  return {
    ...manifest,
    metadata: { ...manifest.metadata, namespace: manifest.metadata.namespace || namespace },
  };
}
