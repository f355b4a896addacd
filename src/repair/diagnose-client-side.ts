import { compareOwnership, droppedButStaying, replacing, type Subject } from '../compare/index.js';
import { clientSidePatch, type DryRuns, type DryRunResult } from '../forecast/index.js';
import { withLastApplied } from '../model/object/last-applied.js';
import type { KubeObject } from '../model/object/object.js';
import { aliasOf } from '../model/ownership/aliases.js';
import type { Diagnosis } from './diagnose.js';

/**
 * Sends a client-side deployer's next request as a dry run. It meets no conflict, since it sets and deletes fields
 * whoever owns them. So it passes, or is refused. A dropped value stays only if the server has a second name for it.
 */
export async function diagnoseClientSide(
  subject: Subject,
  manifest: KubeObject,
  runs: DryRuns,
): Promise<Diagnosis> {
  const answer = await sendClientSide(subject, manifest, runs);
  if (answer.outcome === 'unsupported') throw new Error('the server cannot dry-run a patch of it');
  const comparison = compareOwnership(subject);
  const { tree } = comparison;
  if (answer.outcome === 'refused')
    return { verdict: 'refused', named: [], held: [], tree, message: answer.message };

  const staying = subject.last === subject.next ? [] : droppedButStaying(subject, comparison, answer.object);
  const held = staying
    .filter(({ path }) => aliasOf(subject.live, path))
    .map(({ path }) => ({ path, holders: [] }));
  return { verdict: 'passes', named: [], held, tree, result: answer.object };
}

async function sendClientSide(
  { live, last, deployer }: Subject,
  manifest: KubeObject,
  runs: DryRuns,
): Promise<DryRunResult> {
  if (deployer.replaces) return runs.content(replacing(live, manifest));
  // The annotation has a size limit of its own, which large CRDs exceed.
  const next = deployer.keepsLastApplied ? withLastApplied(manifest) : manifest;
  const patch = clientSidePatch({ live, last, next }, { ignoresDrift: deployer.ignoresLiveCustomResources });
  return patch ? runs.merge(patch) : { outcome: 'accepted', object: live };
}
