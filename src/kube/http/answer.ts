import { STATUS_CODES } from 'node:http';
import { UNMERGEABLE } from '../../forecast/index.js';
import { tryParseJson } from '../../model/json/text.js';
import { listAt, textAt, type Json } from '../../model/json/value.js';
import { OMITTED } from '../../model/object/redact.js';
import type { Request } from '../cluster.js';
import { ApiError, ConnectionError, type Admission } from '../errors.js';

export interface HttpAnswer {
  code: number;
  text: string;
  retryAfter?: string;
}

// A webhook's own words come last and may quote anything, so only the start of a message is believed.
const PREAMBLE = /^(?:Internal error occurred: |[\w.-]+(?: "(?:[^"\\]|\\.)*")? is forbidden: )+/;
const ADMISSION: [Admission, RegExp][] = [
  ['denied', /^admission webhook "[\w.-]+" denied the request/],
  ['denied', /^(?:ValidatingAdmissionPolicy|policy) '[\w.-]+'(?: with binding '[\w.-]+')? denied request/],
  ['unreachable', /^failed calling (?:admission )?webhook "[\w.-]+"/],
  ['no-dry-run', /^admission webhook "[\w.-]+" does not support dry run/],
  ['no-dry-run', /^(?:the )?dry.?run (?:feature )?is (?:not supported|disabled)/i],
];

const MISSING_NAMESPACE = /^namespaces "[a-z\d-]+" not found$/;
const QUOTA_REFUSAL = /(?<=^secrets "[a-z\d.-]+" is forbidden: )exceeded quota: [a-z\d.-]+/;
const UNKNOWN_FIELDS = /strict decoding error: (?:unknown field "[\w.[\]-]+"(?:, )?)+/;
const SECRETS = /^\/api\/v1\/(?:namespaces\/[^/]+\/)?secrets(?:\/|$)/;
const RBAC_REFUSAL =
  /^secrets(?: "[^"]*")? is forbidden: User "[^"]*" cannot \w+ resource "secrets" in API group "" (?:in the namespace "[^"]*"|at the cluster scope)/;
const STANDARD_REASON =
  /^(?:Unauthorized|Forbidden|NotFound|AlreadyExists|Conflict|Gone|Expired|Invalid|BadRequest|Timeout|ServerTimeout|TooManyRequests|InternalError|ServiceUnavailable)$/;
/** A patch whose result cannot be decoded is answered with that whole result, passwords and all. */
const QUOTED_OBJECT = /(?<=\bpatch: Invalid value: )"(?:[^"\\]|\\.)*"/s;
const QUOTED_BODY_LENGTH = 200;

export function isRealWrite({ method, query }: Pick<Request, 'query'> & { method: string }): boolean {
  return method !== 'GET' && !query?.dryRun;
}

/** The parsed body of a success. Anything else is thrown, in words that are safe to print. */
export function readAnswer(request: Request, answer: HttpAnswer): Json {
  const body = tryParseJson(answer.text);
  if (answer.code >= 300) throw toApiError(request, answer, body);
  if (body === undefined)
    throw new ConnectionError('the answer is not JSON', isRealWrite(request), 'garbled');
  return body;
}

function toApiError(request: Request, answer: HttpAnswer, status: Json | undefined): ApiError {
  const { code } = answer;
  const phrase = STATUS_CODES[code] ?? 'Unknown';
  const headline = `the server answered ${code} ${phrase}`;
  const codeReason = phrase.replaceAll(' ', '');
  let reason = textAt(status, 'reason') ?? codeReason;
  let message =
    textAt(status, 'message')?.replace(QUOTED_OBJECT, OMITTED) ?? withPlainBody(headline, answer.text);
  const cause = request.method === 'GET' ? undefined : admissionCause(message);

  if (SECRETS.test(request.path)) {
    if (!STANDARD_REASON.test(reason)) reason = codeReason;
    message =
      RBAC_REFUSAL.exec(message)?.[0] ??
      QUOTA_REFUSAL.exec(message)?.[0] ??
      MISSING_NAMESPACE.exec(message)?.[0] ??
      (cause ? undefined : UNKNOWN_FIELDS.exec(message)?.[0]) ??
      `${cause?.summary ?? UNMERGEABLE.exec(message)?.[0] ?? headline} (its message is withheld, as it could quote the Secret)`;
  }
  return new ApiError({
    code,
    reason,
    message,
    admission: cause?.admission,
    mayHaveApplied: isRealWrite(request) && !cause && (code >= 500 || code === 408),
    retryAfterMs: retryAfterMs(answer.retryAfter),
    continueToken: textAt(status, 'metadata', 'continue'),
    causes: listAt(status, 'details', 'causes').flatMap((each) => textAt(each, 'field') ?? []),
  });
}

function admissionCause(message: string): { admission: Admission; summary: string } | undefined {
  const statement = message.replace(PREAMBLE, '');
  for (const [admission, pattern] of ADMISSION) {
    const summary = pattern.exec(statement)?.[0];
    if (summary) return { admission, summary };
  }
  return undefined;
}

/** A proxy's error page may echo the request's headers, so only a short plain line is quoted. */
function withPlainBody(headline: string, body: string): string {
  const line = body.trim();
  const quotable =
    line && line.length <= QUOTED_BODY_LENGTH && !/[<{\n]|bearer|basic|authorization/i.test(line);
  return quotable ? `${headline}: ${line}` : headline;
}

function retryAfterMs(header: string | undefined): number | undefined {
  if (!header) return undefined;
  const wait = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(wait) ? undefined : Math.max(wait, 0);
}
