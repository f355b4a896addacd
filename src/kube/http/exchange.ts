import http from 'node:http';
import https from 'node:https';
import type { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import type { ConnectionOptions, SecureContext } from 'node:tls';
import { createGunzip } from 'node:zlib';
import { stringifyJson } from '../../model/json/text.js';
import type { Request } from '../cluster.js';
import { ConnectionError, type ConnectionFault } from '../errors.js';
import { isRealWrite, type HttpAnswer } from './answer.js';
import type { Route } from './route.js';

const TLS_FAILURE = /CERT|^ERR_(TLS|SSL|OSSL)|^UNABLE_TO_|^EPROTO$|^INVALID_(CA|PURPOSE)$/;

/** What one request presents to the server, and whom it trusts. */
export interface Login {
  secureContext?: SecureContext;
  cert?: Buffer | string;
  authorization?: string;
}

/** One try at one request. Rejects with a `ConnectionError` unless a whole answer comes in time (0 = no limit). */
export function exchange(
  route: Route,
  credential: Login,
  request: Request,
  timeoutMs: number,
): Promise<HttpAnswer> {
  const secure = route.options.protocol === 'https:';
  const body = encodeBody(request);
  let timer: NodeJS.Timeout | undefined;
  const startedAt = performance.now();
  let logged = false;
  const log = (outcome: number | string) => {
    if (!logged)
      route.log?.(`${requestLine(request)} ${outcome} ${Math.round(performance.now() - startedAt)}ms`);
    logged = true;
  };

  return new Promise<HttpAnswer>((resolve, reject) => {
    const outgoing = (secure ? https : http).request(requestOptions(route, credential, request, body));
    let sent = false;
    const fail = (message: string, fault: ConnectionFault) => {
      const via = route.proxy && !sent ? ` (through the proxy ${route.proxy})` : '';
      log(`failed (${message})`);
      reject(new ConnectionError(message + via, sent && isRealWrite(request), fault));
      outgoing.destroy();
    };
    const onError = ({ code = '', message }: NodeJS.ErrnoException) => {
      const cause = message.trim() || code;
      if (TLS_FAILURE.test(code)) fail(`TLS failed: ${cause}`, 'tls');
      else if (sent) fail(`the connection was lost: ${cause}`, 'lost');
      else fail(cause, 'unreachable');
    };
    if (timeoutMs > 0) {
      timer = setTimeout(() => fail(`no answer within ${timeoutMs / 1000}s`, 'timeout'), timeoutMs);
    }

    outgoing.on('socket', (socket: Socket & { secureConnecting?: boolean }) => {
      if (socket.secureConnecting) socket.once('secureConnect', () => (sent = true));
      else if (socket.connecting) socket.once('connect', () => (sent = true));
      else sent = true;
    });
    outgoing.on('proxyConnect', ({ statusCode }: { statusCode: number }) => {
      // Left alone, the proxy's refusal would be taken for the server's.
      if (statusCode !== 200) fail(`the proxy answered ${statusCode}`, 'unreachable');
    });
    outgoing.on('error', onError);
    outgoing.on('response', (incoming) => {
      const { statusCode: code = 0, headers } = incoming;
      incoming.on('error', onError);
      const content: Readable =
        headers['content-encoding'] === 'gzip'
          ? incoming.pipe(createGunzip()).on('error', onError)
          : incoming;
      const chunks: Buffer[] = [];
      content.on('data', (chunk: Buffer) => chunks.push(chunk));
      content.on('end', () => {
        log(code);
        resolve({
          code,
          text: Buffer.concat(chunks.splice(0)).toString(),
          retryAfter: headers['retry-after'],
        });
      });
    });
    outgoing.end(body);
  }).finally(() => clearTimeout(timer));
}

/** For the log. Of the query it has only what tells a dry run from a write. */
export function requestLine({ method, path, query }: Request): string {
  return `${method} ${path.replace(/\?.*/, '')}${query?.dryRun ? `?dryRun=${query.dryRun}` : ''}`;
}

/** An OIDC issuer is sent a form; all else is JSON. */
function encodeBody({ body }: Request): Buffer | undefined {
  if (body === undefined) return undefined;
  return Buffer.from(body instanceof URLSearchParams ? body.toString() : stringifyJson(body));
}

function requestOptions(
  route: Route,
  { secureContext, cert, authorization }: Login,
  { method, path, query = {}, accept, contentType, signal }: Request,
  body: Buffer | undefined,
): https.RequestOptions & Pick<ConnectionOptions, 'secureContext'> {
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) if (value !== undefined) search.set(name, value);
  // Object.assign, since a spread followed by more keys is slow in V8, and this runs for every request.
  const headers: http.OutgoingHttpHeaders = Object.assign(
    { accept: accept ?? 'application/json' },
    route.headers,
  );
  if (authorization) headers.authorization = authorization;
  if (body)
    Object.assign(headers, {
      'content-type': contentType ?? 'application/json',
      'content-length': body.length,
    });
  const target = route.pathPrefix + path + (search.size > 0 ? `?${search.toString()}` : '');
  // The agent pools connections by `cert`, so a renewed certificate gets new ones.
  return Object.assign(
    { agent: route.agent, secureContext, cert, method, signal, path: target, headers },
    route.options,
  );
}
