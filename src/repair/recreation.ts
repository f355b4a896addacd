import { FreshInstall } from '../compare/index.js';
import type { DryRuns, Refused } from '../forecast/index.js';
import { isCrd, type KubeObject } from '../model/object/object.js';
import { refusal, type ApplyCheck } from './apply-check.js';

/** The refusals after which a deployer that is set to force deletes the object. A policy's 403 is not one. */
export function isInvalid({ code, message }: Refused): boolean {
  return code === 409 || code === 422 || /is\simmutable|immutable\sfield/.test(message);
}

/** The verdict on an object that its deployer deletes and makes anew. */
export async function checkRecreation(manifest: KubeObject, runs: DryRuns, why: string): Promise<ApplyCheck> {
  // A CRD can have no other name. Any other object is tried as a copy, since the live one holds its addresses.
  const answer = isCrd(manifest)
    ? await runs.create(manifest, {})
    : await new FreshInstall(manifest, runs).answer();
  if (answer.outcome === 'unsupported')
    throw new Error('it would be deleted and made anew, and its creation could not be tried');
  // The live object has used up the quota that it is about to give back.
  if (answer.outcome === 'refused' && !answer.message.includes('exceeded quota'))
    return refusal(answer.message, `It would be deleted, and could not be made anew: ${answer.message}`);
  const result = answer.outcome === 'accepted' ? answer.object : manifest;
  const warnings = [`It will be deleted and made anew, since ${why}`];
  return { verdict: 'passes', inTheWay: [], recreates: true, result, warnings };
}

export function failedRecreation(message: string): ApplyCheck {
  const advice = `Its deployer would delete it with all that it holds, and fail before it is made anew. Stop forcing it, or correct the manifest: ${message}`;
  return { ...refusal(message, advice), recreates: true };
}
