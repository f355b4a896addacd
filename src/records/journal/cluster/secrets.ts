import { setTimeout as sleep } from 'node:timers/promises';
import { ApiError, hasCode, isRequestError, type Request } from '../../../kube/index.js';
import type { JsonObject } from '../../../model/json/value.js';
import { RUN_LABEL } from '../../../model/object/journal-secret.js';
import type { KubeObject } from '../../../model/object/object.js';
import { runIdOf, type Header } from '../format.js';
import { headName, MONTH_LABEL, ROLE_LABEL, SECRET_TYPE, secretPath, type JournalStore } from './layout.js';

const FIELD_MANAGER = 'fieldmend-journal';
const SENDS = 4;
const FIRST_PAUSE_MS = 200;

/** A Secret of a run's journal, as yet without data. */
export function newSecret(header: Header, role: 'head' | 'part', name: string): KubeObject {
  const labels = {
    [ROLE_LABEL]: role,
    [RUN_LABEL]: runIdOf(header),
    [MONTH_LABEL]: header.created.slice(0, 7),
  };
  return { apiVersion: 'v1', kind: 'Secret', type: SECRET_TYPE, metadata: { name, labels } };
}

export function createRequest(store: JournalStore, secret: JsonObject): Request {
  return { method: 'POST', path: secretPath(store), query: { fieldManager: FIELD_MANAGER }, body: secret };
}

export function patchRequest(store: JournalStore, name: string, operations: JsonObject[]): Request {
  return {
    method: 'PATCH',
    path: secretPath(store, name),
    query: { fieldManager: FIELD_MANAGER },
    contentType: 'application/json-patch+json',
    body: operations,
  };
}

/** Why this user cannot keep a journal in the store, or undefined if they can. Writes nothing. */
export async function whyUnwritable(store: JournalStore, header: Header): Promise<string | undefined> {
  // Applying a Secret that does not exist takes the rights to patch and to create, as a journal does.
  const name = `${headName(runIdOf(header))}-probe`;
  try {
    await store.cluster.request({
      method: 'PATCH',
      path: secretPath(store, name),
      query: { fieldManager: FIELD_MANAGER, dryRun: 'All' },
      contentType: 'application/apply-patch+yaml',
      body: newSecret(header, 'head', name),
    });
    return undefined;
  } catch (error) {
    if (!isRequestError(error)) throw error;
    const code = error instanceof ApiError && !error.admission ? error.code : undefined;
    if (code === 404) return 'there is no such namespace';
    const lacksRights = code === 403 && !error.message.startsWith('exceeded quota');
    return lacksRights ? 'you may not create Secrets there' : error.message;
  }
}

/**
 * Sends a write that cannot take effect twice. If its answer is lost, it is sent again, and the server then refuses
 * it if the first one landed. So after a refusal, `isStored` is asked whether the Secret is as intended after all.
 */
export async function sendOnce(
  store: JournalStore,
  request: Request,
  isStored: () => Promise<boolean>,
): Promise<void> {
  for (let sends = 1; ; sends++) {
    try {
      await store.cluster.request(request);
      return;
    } catch (error) {
      if (hasCode(error, 409, 422) && (await isStored())) return;
      if (!isRequestError(error) || !error.mayHaveApplied || sends === SENDS) throw error;
      await sleep(FIRST_PAUSE_MS * 2 ** (sends - 1));
    }
  }
}
