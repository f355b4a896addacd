import { UsageError } from '../../errors.js';
import type { Cluster } from '../cluster.js';
import { ApiError, type ConnectionError } from '../errors.js';

const NOT_KUBERNETES = 'Check the server URL in the kubeconfig, its path included.';

/** Says why a run cannot start, and what to try. */
export function firstContactError(
  { context, server }: Cluster,
  error: ApiError | ConnectionError,
): UsageError {
  const where = `${server} (context "${context}")`;
  const failure = (headline: string, suggestion: string) =>
    new UsageError(`${headline}: ${error.message.replace(/\.$/, '')}.`, suggestion);
  const logIn = 'Log in again or renew the credentials; `kubectl auth whoami` should then work too.';

  if (error instanceof ApiError) {
    if (error.code === 401) return new UsageError(`${where} rejected the credentials.`, logIn);
    if (error.code === 403 && error.message.includes('User "system:anonymous"')) {
      return new UsageError(
        `${where} was given no credentials that it takes.`,
        "Check that the context's user is defined and has a token, certificate or plugin. Kubernetes itself ignores a username and password.",
      );
    }
    if (error.code === 403) {
      return failure(`${where} refused access`, "Check the context's user, and --as if you gave it.");
    }
    if (error.code >= 500 || error.code === 429) {
      return failure(`${where} is not ready`, 'Try again when `kubectl get --raw /readyz` answers ok.');
    }
    if (error.code < 400) {
      return failure(
        `${where} redirects elsewhere`,
        'Redirects are not followed. Put the final URL in the kubeconfig, or log in to the proxy that is in front of it.',
      );
    }
    return failure(`${where} does not serve the Kubernetes API`, NOT_KUBERNETES);
  }
  switch (error.fault) {
    case 'credentials':
      return failure(`Cannot get the credentials of context "${context}"`, logIn);
    case 'tls':
      return failure(
        `Cannot connect securely to ${where}`,
        "Check the kubeconfig's certificate-authority, tls-server-name and client certificate.",
      );
    case 'garbled':
      return failure(`${where} does not serve the Kubernetes API`, NOT_KUBERNETES);
    default:
      return failure(
        `Cannot reach ${where}`,
        'Check that the cluster is up and that any VPN or proxy is connected, or choose another with --context.',
      );
  }
}
