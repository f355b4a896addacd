import { objectsInText, type FileObject } from '../../input/index.js';
import type { KubeObject, ObjectRef } from '../../model/object/object.js';
import type { Site } from '../apps/app.js';
import type { Stated } from '../stated.js';
import type { Agreement, NamedDestination } from './cluster.js';
import type { CommandLine } from './command-line.js';

/** A parsed command of one deployer, which has not been run. */
export interface Renderer {
  line: CommandLine;
  destination: NamedDestination;
  /** Runs it in a form that cannot write. */
  render(agreement: Agreement, site: CommandSite): Promise<Rendering>;
}

/** The cluster as fieldmend's own requests see it. */
export interface CommandSite extends Site {
  /** The command has the same rights as those requests. */
  isSameUser: boolean;
}

/** An object that the deploy would fail on before it applied anything to it. */
export interface Refusal extends ObjectRef {
  message: string;
  hint: string;
  lacksType?: true;
  /** The user lacks a right. That matters only to `check`, since someone else may compare or repair. */
  isForbidden?: true;
  /** The program meets it only once it has begun to write. */
  isLate?: boolean;
}

export interface Rendering {
  /** How the program applies them. */
  stated: Stated & { manager: string };
  /** With the namespace that each is deployed to. Absent if the program stopped before it printed them. */
  manifests?: FileObject[];
  /** Has the program print them once more. Unless it `looksUp`, the chart finds nothing in the cluster, as at an install. */
  renderAgain?: (looksUp: boolean) => Promise<KubeObject[]>;
  /** The namespaces that the program creates by itself. */
  creates?: string[];
  /** The hooks that it creates and runs. */
  hooks?: KubeObject[];
  /** What it stores of the deploy, before it applies anything. */
  record?: KubeObject;
  crds?: ChartCrds;
  /** It fails where it may not delete an object. Helm 3 goes on, and leaves the object. */
  failsUnlessDeleted?: boolean;
  refusals: Refusal[];
  /** Why nothing can be said of a deploy that may well succeed. */
  unchecked?: string;
  warnings: string[];
}

/** The manifests in a chart's `crds/` folders, which no upgrade applies. */
export interface ChartCrds {
  manifests: KubeObject[];
  /** The ways to hand some of them to kubectl, the best first: a command that prints them, or a file. */
  sources: { names: string[]; printedBy?: string[]; file?: string }[];
}

/** The manifests that a program has printed. One that has only a `generateName` cannot be applied, and is a refusal. */
export async function manifestsPrinted(
  text: Buffer | string,
  title: string,
): Promise<{ manifests: FileObject[]; unnamed: Refusal[] }> {
  const unnamed: Refusal[] = [];
  function onGenerated(kindAndPrefix: string): void {
    const [kind = '', name = ''] = kindAndPrefix.split('/');
    const message = 'it has only a generateName, and an apply needs a name';
    unnamed.push({ apiVersion: '', kind, name, message, hint: 'Give it a name.', isLate: true });
  }
  return { manifests: await objectsInText(text, title, { onGenerated }), unnamed };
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

export const APPLY_CRDS_FIRST = "Apply the chart's crds/ first, since no upgrade does.";
