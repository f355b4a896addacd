import { createSecureContext } from 'node:tls';
import { messageOf } from '../../errors.js';
import { tryParseJson } from '../../model/json/text.js';
import { getField, textAt } from '../../model/json/value.js';
import { readAuthority } from '../config/authority.js';
import type { Context } from '../config/context.js';
import { readProviderConfig, updateProviderConfig, type ProviderConfig } from '../config/kubeconfig-file.js';
import { systemRoots } from '../config/system-roots.js';
import { exchange } from '../http/exchange.js';
import { isLoopback } from '../http/proxy.js';
import { routeTo } from '../http/route.js';

// kubectl's `oidc` auth-provider. KubeConfig's own sends no client secret, ignores the issuer's certificate
// authority, and spends a single-use refresh token without saving the next, which logs the user out of kubectl.

const FORM = 'application/x-www-form-urlencoded';
const EXPIRY_MARGIN_MS = 10_000;
const ISSUER_TIMEOUT_MS = 20_000;
const OAUTH_ERROR = /^(?:invalid|unauthorized|unsupported)_(?:request|client|grant|grant_type|scope)$/;

// Contexts may share a user, whose refresh token may be good only once.
let lastRefresh = Promise.resolve('');

/** Returns a reader of the user's ID token, which refreshes one that has expired. */
export function idTokenReader(context: Context): () => Promise<string> {
  let config = context.user['auth-provider']?.config ?? {};

  async function renew(): Promise<string> {
    // Another context, or kubectl, may have refreshed it since the kubeconfig was read.
    const saved = await readProviderConfig(context.userSource);
    if (saved?.['refresh-token']) config = saved;
    const current = liveToken(config);
    if (current) return current;

    const tokens = await refresh(context, config);
    const isRotated = tokens['refresh-token'] !== config['refresh-token'];
    config = { ...config, ...tokens };
    if (isRotated) {
      await updateProviderConfig(context.userSource, tokens).catch((error: unknown) => {
        throw new Error(`the OIDC issuer's new refresh token could not be saved: ${messageOf(error)}`);
      });
    }
    return tokens['id-token'];
  }

  return async () => liveToken(config) ?? (lastRefresh = lastRefresh.then(renew, renew));
}

function liveToken({ 'id-token': token }: ProviderConfig): string | undefined {
  const claims = tryParseJson(Buffer.from(token?.split('.')[1] ?? '', 'base64url').toString());
  return Number(getField(claims, 'exp')) * 1000 > Date.now() + EXPIRY_MARGIN_MS ? token : undefined;
}

async function refresh(context: Context, config: ProviderConfig) {
  const {
    'idp-issuer-url': issuer,
    'client-id': id,
    'client-secret': secret,
    'refresh-token': token,
  } = config;
  if (!issuer || !id || !token) {
    throw new Error(
      'the OIDC ID token is missing or has expired, and a refresh needs refresh-token, client-id and idp-issuer-url',
    );
  }
  const ask = issuerClient(context, config);
  const metadata = await ask(`${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`);
  const endpoint = textAt(metadata.body, 'token_endpoint');
  if (!endpoint)
    throw new Error(`the OIDC issuer ${issuer} names no token endpoint (it answered ${metadata.code})`);

  // Issuers take the client's name and secret either in a header or in the form, so both are tried.
  const grant = { grant_type: 'refresh_token', refresh_token: token };
  const login = Buffer.from(`${encodeURIComponent(id)}:${encodeURIComponent(secret ?? '')}`);
  let answer = await ask(endpoint, grant, `Basic ${login.toString('base64')}`);
  if (answer.code >= 400)
    answer = await ask(endpoint, { ...grant, client_id: id, ...(secret && { client_secret: secret }) });

  const idToken = textAt(answer.body, 'id_token');
  if (idToken) return { 'id-token': idToken, 'refresh-token': textAt(answer.body, 'refresh_token') ?? token };
  // Anything but a standard code could quote the request.
  const reason = OAUTH_ERROR.exec(textAt(answer.body, 'error') ?? '')?.[0] ?? `it answered ${answer.code}`;
  throw new Error(`the OIDC issuer ${issuer} gave no new ID token (${reason})`);
}

/** The issuer is reached as a cluster is, but with its own certificate authority and no `proxy-url`. */
function issuerClient({ name, log }: Context, config: ProviderConfig) {
  const cluster = {
    'certificate-authority': config['idp-certificate-authority'],
    'certificate-authority-data': config['idp-certificate-authority-data'],
  };
  return async (address: string, form?: Record<string, string>, authorization?: string) => {
    const server = URL.canParse(address) ? new URL(address) : undefined;
    if (!server || !(server.protocol === 'https:' || (server.protocol === 'http:' && isLoopback(server))))
      throw new Error(`the OIDC issuer's address ${address} is not an https URL`);
    const secureContext = createSecureContext({ ca: (await readAuthority(cluster)) ?? systemRoots() });
    const route = await routeTo({
      name,
      namespace: '',
      server: new URL(server.origin),
      cluster,
      user: {},
      log,
    });
    const path = server.pathname + server.search;
    const request = form
      ? ({ method: 'POST', path, contentType: FORM, body: new URLSearchParams(form) } as const)
      : ({ method: 'GET', path } as const);
    try {
      const { code, text } = await exchange(
        route,
        { secureContext, authorization },
        request,
        ISSUER_TIMEOUT_MS,
      );
      return { code, body: tryParseJson(text) };
    } catch (error) {
      throw new Error(`the OIDC issuer ${server.origin} cannot be reached: ${messageOf(error)}`, {
        cause: error,
      });
    } finally {
      route.close();
    }
  };
}
