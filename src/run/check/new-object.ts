import { attemptApply } from '../../compare/index.js';
import { asApplied } from '../../deployers/index.js';
import { describeUnknownFields, UNMERGEABLE, type DryRunResult } from '../../forecast/index.js';
import { orUndefined } from '../../kube/index.js';
import { withLastApplied } from '../../model/object/last-applied.js';
import { stubOf } from '../../model/object/object.js';
import { refusal } from '../../repair/index.js';
import { subjectOf, type Instructions } from '../load/subject.js';
import { withVerdict, withWarnings, type ObjectResult } from '../result.js';
import type { Session } from '../session.js';

/**
 * The verdict on a manifest whose object does not exist. Its namespace, or whatever a webhook wants, may come with the
 * same deploy, so only its own validity counts.
 */
export async function checkNewObject(
  session: Session,
  result: ObjectResult,
  instructions: Instructions,
): Promise<ObjectResult> {
  const blank = stubOf(result);
  const rendered = instructions.source?.find(blank);
  if (!rendered) return result;
  const { deployer, next = asApplied(rendered, blank, {}, () => false) } = subjectOf(blank, instructions, {
    whole: true,
  });

  const sent = deployer.keepsLastApplied ? withLastApplied(next) : next;
  const applier = { ...deployer, clientSide: undefined, unforced: false };
  const runs = session.dryRuns(session.typeOf(result), blank);
  const attempt = await orUndefined(attemptApply({ live: blank, deployer: applier }, sent, runs));
  if (!attempt) return result;
  const { answer, unknown } = attempt;
  const isInvalid =
    answer.outcome === 'refused' && (isAboutContent(answer) || UNMERGEABLE.test(answer.message));
  if (isInvalid)
    return withVerdict(result, refusal(answer.message, `Correct the manifest: ${answer.message}`));
  return withWarnings(result, describeUnknownFields(unknown));
}

function isAboutContent({ causes = [], isTooLarge }: Extract<DryRunResult, { outcome: 'refused' }>): boolean {
  return isTooLarge === true || causes.some((cause) => cause !== 'metadata.namespace');
}
