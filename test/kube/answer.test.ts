import { inspect } from 'node:util';
import { describe, expect, it } from 'vitest';
import { readAnswer } from '../../src/kube/http/answer.js';

const VALUE = 'hunter2';
const write = { method: 'PATCH', path: '/api/v1/namespaces/a/configmaps/b' };
const secretWrite = { method: 'PATCH', path: '/api/v1/namespaces/a/secrets/b' };

function errorOf(request, code, body, retryAfter?) {
  try {
    readAnswer(request, { code, text: typeof body === 'string' ? body : JSON.stringify(body), retryAfter });
  } catch (error) {
    return error;
  }
  throw new Error('It was expected to fail');
}

const ADMISSION = [
  ['denied', `admission webhook "a.b" denied the request: ${VALUE}`],
  ['denied', `admission webhook "a.b" denied the request: failed calling webhook "${VALUE}"`],
  ['denied', `admission webhook "a.b" denied the request: dry run is not supported for ${VALUE}`],
  [
    'denied',
    `secrets "b" is forbidden: ValidatingAdmissionPolicy 'a.b' with binding 'c' denied request: ${VALUE}`,
  ],
  ['unreachable', `Internal error occurred: failed calling webhook "a.b": bad answer ${VALUE}`],
  ['denied', `Internal error occurred: admission webhook "a.b" denied the request without explanation`],
  ['no-dry-run', 'admission webhook "a.b" does not support dry run'],
];

describe('readAnswer', () => {
  it('keeps big integers', () => {
    expect(readAnswer(write, { code: 200, text: '{"n":9007199254740993}' })).toEqual({
      n: 9007199254740993n,
    });
  });

  it.each(ADMISSION)('reads %s, a definite answer, from: %s', (admission, message) => {
    expect(errorOf(write, 500, { message })).toMatchObject({ admission, message, mayHaveApplied: false });
  });

  it.each([
    [write, 500, true],
    [write, 504, true],
    [write, 409, false],
    [write, 429, false],
    [write, 200, true],
    [{ ...write, query: { dryRun: 'All' } }, 500, false],
    [{ ...write, method: 'GET' }, 500, false],
  ])('knows whether %j, answered %i without JSON, may have applied', (request, code, expected) => {
    expect(errorOf(request, code, 'oops').mayHaveApplied).toBe(expected);
  });

  it('reads a plain 429', () => {
    expect(errorOf(write, 429, 'Slow down\n', '3')).toMatchObject({
      reason: 'TooManyRequests',
      message: 'the server answered 429 Too Many Requests: Slow down',
      retryAfterMs: 3000,
    });
  });

  it('does not quote an error page that echoes the request', () => {
    expect(inspect(errorOf(write, 400, `Bad header Authorization: Bearer ${VALUE}`))).not.toContain(VALUE);
  });
});

describe('an error about a Secret', () => {
  it.each(ADMISSION)('keeps %s and the name alone of: %s', (admission, message) => {
    const error = errorOf(secretWrite, 400, { message, reason: VALUE });
    expect(error).toMatchObject({ admission, reason: 'BadRequest', message: expect.stringContaining('a.b') });
    expect(inspect(error)).not.toContain(VALUE);
  });

  it.each([
    [422, { message: `Secret "b" is invalid: data[x]: Invalid value: "${VALUE}"` }],
    [422, { message: `Secret "b" is invalid: "failed calling webhook "${VALUE}""` }],
    [500, VALUE],
    [200, `{"data":{"x":"${VALUE}`],
  ])('quotes nothing of %i %j', (code, body) => {
    expect(inspect(errorOf(secretWrite, code, body))).not.toContain(VALUE);
    expect(inspect(errorOf({ method: 'GET', path: '/api/v1/secrets' }, code, body))).not.toContain(VALUE);
  });
});
