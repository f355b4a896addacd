import { asApplied } from '../../deployers/index.js';
import { UNMERGEABLE, type DryRunResult } from '../../forecast/index.js';
import { dryRunApply, orUndefined, type ResourceType } from '../../kube/index.js';
import { withLastApplied } from '../../model/object/last-applied.js';
import type { KubeObject, ObjectRef } from '../../model/object/object.js';
import { withoutUnknownFields } from '../../repair/index.js';
import { subjectOf, type Instructions } from '../load/subject.js';
import type { Session } from '../session.js';
import { describeUnknownFields } from './verdict.js';

/**
 * The verdict on a manifest whose object does not exist. Its namespace, or whatever a webhook wants, may come with the
 * same deploy, so only its own validity counts.
 */
export async function checkNewObject(
  { cluster }: Session,
  type: ResourceType,
  ref: ObjectRef,
  instructions: Instructions,
): Promise<{ refusal?: string; warnings: string[] }> {
  const { apiVersion, kind, namespace, name } = ref;
  const blank = { apiVersion, kind, metadata: { name, ...(namespace && { namespace }) } };
  const rendered = instructions.source?.find(blank);
  if (!rendered) return { warnings: [] };
  const { deployer, next = asApplied(rendered, blank, {}, () => false) } = subjectOf(blank, instructions, {
    whole: true,
  });

  const apply = async (manifest: KubeObject): Promise<DryRunResult> =>
    (await orUndefined(dryRunApply(cluster, type, manifest, deployer.manager))) ?? { outcome: 'unsupported' };
  const { manifest, unknown } = deployer.dropsUnknownFields
    ? await withoutUnknownFields(next, apply)
    : { manifest: deployer.keepsLastApplied ? withLastApplied(next) : next, unknown: [] };
  const answer = await apply(manifest);
  const isInvalid =
    answer.outcome === 'refused' && (isAboutContent(answer) || UNMERGEABLE.test(answer.message));
  return { refusal: isInvalid ? answer.message : undefined, warnings: describeUnknownFields(unknown) };
}

function isAboutContent({ causes = [], isTooLarge }: Extract<DryRunResult, { outcome: 'refused' }>): boolean {
  return isTooLarge === true || causes.some((cause) => cause !== 'metadata.namespace');
}
