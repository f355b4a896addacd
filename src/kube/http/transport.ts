import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Json } from '../../model/json/value.js';
import { Credentials } from '../auth/credentials.js';
import type { Cluster, Request } from '../cluster.js';
import type { Context } from '../config/context.js';
import { ConnectionError, isRequestError } from '../errors.js';
import { readAnswer } from './answer.js';
import { exchange, requestLine } from './exchange.js';
import { RetryPolicy } from './retry.js';
import type { Route } from './route.js';

export interface Limits {
  /** For each try at a request; 0 is no limit. */
  requestTimeoutMs: number;
  /** Requests in flight. */
  concurrency: number;
  /** Requests started a second, retries included; 0 is no limit. */
  qps: number;
}

/** However patient the user is with requests, an address that swallows them should show in seconds. */
const FIRST_CONTACT_TIMEOUT_MS = 8000;
/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Raw JSON over one keep-alive agent, within the limits, with retries. */
export class Transport implements Cluster {
  readonly context: string;
  readonly server: string;
  readonly namespace: string;
  private readonly credentials: Credentials;
  private readonly retries = new RetryPolicy();
  private readonly inSlot: LimitFunction;
  private readonly closed = new AbortController();
  private nextStart = 0;

  constructor(
    context: Context,
    private readonly route: Route,
    private readonly limits: Limits,
  ) {
    this.context = context.name;
    this.server = context.server.origin + route.pathPrefix;
    this.namespace = context.namespace;
    this.credentials = new Credentials(context);
    this.inSlot = pLimit(limits.concurrency);
    setMaxListeners(0, this.closed.signal);
  }

  request(request: Request): Promise<Json> {
    // A request keeps its slot while it backs off, so a struggling server gets less work.
    return this.inSlot(async () => {
      let startedAt: number | undefined;
      for (let failures = 1; ; failures++) {
        try {
          // A login prompt can take minutes, which say nothing about the server.
          await this.credentials.get();
          startedAt ??= performance.now();
          return await this.send(request);
        } catch (error) {
          if (!isRequestError(error) || this.isAbandoned(request)) throw error;
          const delay = this.retries.delayMs(error, failures, startedAt ?? 0);
          if (delay === undefined) throw error;
          this.route.log?.(
            `retrying ${requestLine(request)} in ${Math.round(delay)}ms (try ${failures + 1})`,
          );
          await this.pause(delay, request);
        }
      }
    });
  }

  close(): void {
    this.closed.abort();
    this.route.close();
  }

  private async send(request: Request, mayRenew = true): Promise<Json> {
    await this.pace(request);
    if (this.isAbandoned(request))
      throw new ConnectionError('the request was cancelled', false, 'unreachable');
    const credential = await this.credentials.get();
    const answer = await exchange(this.route, credential, request, this.timeoutMs());
    this.retries.answered();
    if (answer.code !== 401) this.credentials.accepted(credential);
    else if (mayRenew && (await this.credentials.renew(credential))) {
      this.route.log?.(`retrying ${requestLine(request)} with renewed credentials`);
      return this.send(request, false);
    }
    return readAnswer(request, answer);
  }

  private timeoutMs(): number {
    const { requestTimeoutMs } = this.limits;
    if (this.retries.contacted) return Math.min(requestTimeoutMs, LONGEST_TIMER_MS);
    return Math.min(requestTimeoutMs || Infinity, FIRST_CONTACT_TIMEOUT_MS);
  }

  /** A token bucket that holds a tenth of a second's requests, since timers are too coarse to space them singly. */
  private async pace(request: Request): Promise<void> {
    if (this.limits.qps <= 0) return;
    const now = performance.now();
    const start = Math.max(this.nextStart, now - 100);
    this.nextStart = start + 1000 / this.limits.qps;
    if (start > now) await this.pause(start - now, request);
  }

  private isAbandoned({ signal }: Request): boolean {
    return this.closed.signal.aborted || signal?.aborted === true;
  }

  /** Ends early when the request is abandoned. */
  private async pause(ms: number, { signal }: Request): Promise<void> {
    await sleep(ms, undefined, { signal: signal ?? this.closed.signal }).catch(() => undefined);
  }
}
