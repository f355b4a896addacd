import type { Deploy } from '../../deployers/index.js';
import { objectKey, pickRef, qualifiedKind, refOf } from '../../model/object/object.js';
import { refusal, type ApplyCheck } from '../../repair/index.js';
import { withVerdict, type ObjectResult } from '../result.js';
import type { Output } from '../ui.js';

/** The command's manifests, less those that its own program has refused already. */
export function unrefused({ source, refusals }: Deploy): Deploy['source'] {
  const refused = new Set(refusals.map(objectKey));
  // A cluster-scoped object's manifest may name a namespace.
  const manifests = source.manifests.filter((manifest) =>
    [refOf(manifest), { ...refOf(manifest), namespace: undefined }].every(
      (ref) => !refused.has(objectKey(ref)),
    ),
  );
  return { ...source, manifests };
}

/**
 * Adds what rendering a deploy command has found. For `check`, which must have left those objects out, a refusal is a
 * verdict. So it is for a deploy that cannot start. Any other run could not do its work on them, which is a gap.
 */
export function addDeployFindings(deploy: Deploy, output: Output, refusalsAre: 'verdicts' | 'gaps'): void {
  const { refusals, unchecked, context } = deploy;
  const results = output.resultsFor(context);
  if (unchecked) results.addGap('the deploy command', unchecked);
  for (const { message, hint, ...ref } of refusals) {
    const result: ObjectResult = { context, ...pickRef(ref), basis: 'source', status: 'review' };
    if (refusalsAre === 'verdicts') results.add(withVerdict(result, refusedUnsent(message, hint)));
    else
      results.addGap(`${qualifiedKind(ref)}/${ref.name}`, `the deploy would be refused: ${message}. ${hint}`);
  }
}

/** The verdict on an object that the deployer fails on before it sends anything. */
export const refusedUnsent = (message: string, hint: string): ApplyCheck =>
  refusal(message, `The deploy would fail, since ${message}. ${hint}`);
