import { UsageError } from '../../errors.js';
import type { Cluster } from '../cluster.js';
import { ApiError, type ConnectionError } from '../errors.js';

const LOG_IN = 'Log in again or renew the credentials; `kubectl auth whoami` should then work too.';
const DEFINE_USER =
  "Check that the context's user is defined and has a token, certificate or plugin. Kubernetes itself ignores a username and password.";
const USE_FINAL_URL =
  'Redirects are not followed. Put the final URL in the kubeconfig, or log in to the proxy that is in front of it.';
const CHECK_URL = 'Check the server URL in the kubeconfig, its path included.';
const CHECK_TLS = "Check the kubeconfig's certificate-authority, tls-server-name and client certificate.";
const CHECK_NETWORK =
  'Check that the cluster is up and that any VPN or proxy is connected, or choose another with --context.';

/** Says why a run cannot start, and what to try. */
export function firstContactError(cluster: Cluster, error: ApiError | ConnectionError): UsageError {
  const where = `${cluster.server} (context "${cluster.context}")`;
  const failure = (headline: string, suggestion: string) =>
    new UsageError(`${headline}: ${error.message.replace(/\.$/, '')}.`, suggestion);

  if (error instanceof ApiError) {
    const { code, message } = error;
    if (code === 401) return new UsageError(`${where} rejected the credentials.`, LOG_IN);
    if (code === 403 && message.includes('User "system:anonymous"'))
      return new UsageError(`${where} was given no credentials that it takes.`, DEFINE_USER);
    if (code === 403)
      return failure(`${where} refused access`, "Check the context's user, and --as if you gave it.");
    if (code >= 500 || code === 429)
      return failure(`${where} is not ready`, 'Try again when `kubectl get --raw /readyz` answers ok.');
    if (code < 400) return failure(`${where} redirects elsewhere`, USE_FINAL_URL);
  } else if (error.fault === 'credentials') {
    return failure(`Cannot get the credentials of context "${cluster.context}"`, LOG_IN);
  } else if (error.fault === 'tls') {
    return failure(`Cannot connect securely to ${where}`, CHECK_TLS);
  } else if (error.fault !== 'garbled') {
    return failure(`Cannot reach ${where}`, CHECK_NETWORK);
  }
  return failure(`${where} does not serve the Kubernetes API`, CHECK_URL);
}
