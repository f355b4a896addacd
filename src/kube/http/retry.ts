import { UNMERGEABLE } from '../../forecast/index.js';
import { ApiError, type ConnectionError } from '../errors.js';

const FIRST_DELAY_MS = 200;
const LONGEST_DELAY_MS = 4000;
const LONGEST_RETRY_AFTER_MS = 60_000;
/** Long enough for an API server to restart. */
const OUTAGE_MS = 30_000;
/** A server that has never answered is more likely a wrong address than a restart. */
const FIRST_CONTACT_MS = 1500;
/** A server that has just started refuses requests until it has loaded its roles and CRDs. */
const WARM_UP_MS = 10_000;
const RETRIES = { throttled: 8, serverError: 4, timeout: 2, connection: 12 };
const PASSING_CODES = [408, 500, 502, 503, 504];

/** Decides whether and when to try again. One serves all requests to a server, so that they share an outage. */
export class RetryPolicy {
  private hasAnswered = false;
  private downSince?: number;
  private wasUnreachable = false;
  private warmAt = -Infinity;

  constructor(private readonly now: () => number = () => performance.now()) {}

  get contacted(): boolean {
    return this.hasAnswered;
  }

  /** Notes that the server is there, whatever it said. */
  answered(): void {
    if (this.wasUnreachable) this.warmAt = this.now() + WARM_UP_MS;
    this.wasUnreachable = false;
    this.hasAnswered = true;
    this.downSince = undefined;
  }

  /** How long to wait after a request's failure number `failures`, or undefined to give up. */
  delayMs(error: ApiError | ConnectionError, failures: number, startedAt: number): number | undefined {
    const allowed =
      error instanceof ApiError
        ? statusRetries(error, this.now() < this.warmAt)
        : this.connectionRetries(error, startedAt);
    if (error.mayHaveApplied || failures > allowed) return undefined;
    const backoff = Math.min(FIRST_DELAY_MS * 2 ** (failures - 1), LONGEST_DELAY_MS);
    const asked = error instanceof ApiError ? error.retryAfterMs : undefined;
    // The jitter keeps requests that failed together from coming back together.
    return Math.min(asked ?? backoff, LONGEST_RETRY_AFTER_MS) + Math.random() * FIRST_DELAY_MS;
  }

  private connectionRetries({ fault }: ConnectionError, startedAt: number): number {
    if (fault === 'tls' || fault === 'credentials') return 0;
    if (!this.hasAnswered) return this.now() - startedAt < FIRST_CONTACT_MS ? RETRIES.timeout : 0;
    if (fault === 'garbled') return RETRIES.timeout;
    this.downSince ??= this.now();
    this.wasUnreachable ||= fault === 'unreachable';
    // Past this, each remaining request gets one try, so a run against a dead server ends.
    if (this.now() - this.downSince > OUTAGE_MS) return 0;
    return fault === 'timeout' ? RETRIES.timeout : RETRIES.connection;
  }
}

function statusRetries({ code, admission, message }: ApiError, warmingUp: boolean): number {
  if (admission || /conversion webhook for .* failed/.test(message) || UNMERGEABLE.test(message)) return 0;
  if (warmingUp && [403, 404, 429, ...PASSING_CODES].includes(code)) return Infinity;
  if (code === 429) return RETRIES.throttled;
  return PASSING_CODES.includes(code) ? RETRIES.serverError : 0;
}
