import type { Deploy } from '../../deployers/command/deploy-command.js';
import { pickRef, qualifiedKind } from '../../model/object/object.js';
import { refusal, type ApplyCheck } from '../../repair/index.js';
import { withVerdict, type ObjectResult } from '../result.js';
import type { Output } from '../ui.js';

/** What rendering a deploy command has found that it would fail on, as verdicts. */
export function refusalsOf({ refusals, context }: Deploy): ObjectResult[] {
  return refusals.map(({ message, hint, ...ref }) =>
    withVerdict(
      { context, ...pickRef(ref), basis: 'source', status: 'review' },
      refusedUnsent(message, hint),
    ),
  );
}

/** For a run that gives no verdicts: it could not do its work on what the deploy would fail on, which is a gap. */
export function addDeployGaps(
  { refusals, unchecked, source, isWhole, context }: Deploy,
  output: Output,
): void {
  const results = output.resultsFor(context);
  if (unchecked) results.addGap('the deploy command', unchecked);
  if (isWhole && source.manifests.length === 0)
    results.addGap('the deploy command', 'it deploys no objects. Check its values.');
  for (const { message, hint, ...ref } of refusals.filter(({ isForbidden }) => !isForbidden))
    results.addGap(`${qualifiedKind(ref)}/${ref.name}`, `the deploy would be refused: ${message}. ${hint}`);
}

/** The verdict on an object that the deployer fails on before it sends anything. */
export const refusedUnsent = (message: string, hint: string): ApplyCheck =>
  refusal(message, `The deploy would fail, since ${message}. ${hint}`);
