import { expect, it } from 'vitest';
import { ApiError, ConnectionError } from '../../src/kube/errors.js';
import { RetryPolicy } from '../../src/kube/http/retry.js';

const status = (code, more = {}) => new ApiError({ code, reason: '', message: '', ...more });
const refused = new ConnectionError('refused', false, 'unreachable');

function setUp({ contacted = true } = {}) {
  let now = 0;
  const policy = new RetryPolicy(() => now);
  if (contacted) policy.answered();
  /** The waits of one request that fails in the same way for ever. */
  const waits = (error) => {
    const startedAt = now;
    const delays = [];
    for (
      let delay;
      (delay = policy.delayMs(error, delays.length + 1, startedAt)) !== undefined;
      now += delay
    ) {
      delays.push(delay);
    }
    return delays;
  };
  return { policy, waits };
}

const total = (delays) => delays.reduce((a, b) => a + b, 0);

it.each([
  ['a refusal', status(403)],
  ['a conflict', status(409)],
  ['an admission webhook that is down', status(500, { admission: 'unreachable' })],
  [
    'a conversion webhook that is down',
    status(500, { message: 'conversion webhook for a/v1, Kind=B failed: x' }),
  ],
  ['an ambiguous 5xx', status(504, { mayHaveApplied: true })],
  ['a lost write', new ConnectionError('lost', true)],
  ['a bad certificate', new ConnectionError('bad', false, 'tls')],
])('does not retry %s', (_, error) => {
  expect(setUp().waits(error)).toEqual([]);
});

it('backs off on a 5xx, four times', () => {
  const delays = setUp().waits(status(503));
  expect(delays.map((delay) => Math.floor(delay / 200))).toEqual([1, 2, 4, 8]);
});

it('waits as long as Retry-After says, up to a minute', () => {
  const seconds = (retryAfterMs) =>
    setUp()
      .waits(status(429, { retryAfterMs }))
      .map((ms) => Math.floor(ms / 1000));
  expect(seconds(7000)).toEqual(Array(8).fill(7));
  expect(seconds(86_400_000)).toEqual(Array(8).fill(60));
});

it('soon gives up on a server that has never answered', () => {
  expect(total(setUp({ contacted: false }).waits(refused))).toBeLessThan(1500);
});

it('waits out one outage for all requests, and afresh once the server is back', () => {
  const { policy, waits } = setUp();
  expect(total(waits(refused))).toBeGreaterThan(30_000);
  expect(waits(refused)).toEqual([]);
  policy.answered();
  expect(total(waits(refused))).toBeGreaterThan(30_000);
});

it('gives a server that has just come back a few seconds to load its roles', () => {
  const { policy, waits } = setUp();
  waits(refused);
  policy.answered();
  const patience = total(waits(status(403)));
  expect(patience).toBeGreaterThanOrEqual(10_000);
  expect(patience).toBeLessThan(15_000);
  expect(waits(status(403))).toEqual([]);
});
