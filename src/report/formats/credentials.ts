// Guesses whether a value is a credential, by its name or its form. It errs towards yes.

const WORDS = [
  'pass(?:word|wd|phrase|code)?(?![a-z])',
  'password|passwd|pwd|secret|token|credential|authorization|bearer|dsn|salt|pepper|hmac|mnemonic',
  '(?<![a-z])(?:pw|pin|psk|pat|creds?|jwt|otp|sas|sig)(?![a-z])',
  '(?:api|app|access|private|signing|encryption|licen[cs]e|account|master|auth|ssh)[-_. ]?key',
  '[-_]keys?(?![a-z])',
  String.raw`(?<![a-z])(?:auth|cookie)(?![\w-])`,
  'conn(?:ection)?[-_]?str(?:ing)?',
  'webhook[-_]?url',
].join('|');
const NAME = new RegExp(WORDS, 'i');

/** These only say where a credential is. */
const REFERENCE = /(?:Ref|[sS]ecretName|[pP]ullSecrets|Ref\.(?:name|key)|volumes\[[^\]]*\]\.secret)$/;

/** Forms that are credentials wherever they stand. */
const UNMISTAKABLE = [
  // In a URL, and in the addresses of MySQL and Oracle. An image's digest follows an @ too.
  /:\/\/[^\s/@]{1,300}@/,
  /:\/\/[^\s/:@]{0,100}:(?!\d+\/)\S{1,100}@(?!sha\d+:)/,
  /\w:[^\s@/]{1,100}@(?!sha\d+:)\w/,
  /(?:^|[\s:=])\w{1,100}\/[^\s@/]{1,100}@(?!sha\d+:)[\w/(]/,
  /-----BEGIN [A-Z ]*PRIVATE KEY/,
  /\beyJ[\w-]{8,}\.[\w-]{8,}\./,
  /\b(?:AKIA|ASIA|AIza|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|[sr]k_(?:live|test)_|sk-|hvs\.|SG\.|npm_)[\w-]{12}/,
  /hooks\.slack\.com\/|discord(?:app)?\.com\/api\/webhooks\/|\b(?:Bearer|Basic) \S|\$(?:2[aby]|apr1|[56])\$/,
  // A setting in a file, a flag or a query.
  new RegExp(String.raw`(?:${WORDS})[\w-]{0,40}["']?\s{0,8}[=:>]\s{0,8}\S|--[\w-]{0,40}(?:${WORDS}) \S`, 'i'),
];

/** Forms that a sentence, a path or a name can have too. */
const LIKELY = [
  // A bare key: long, in one piece, and both letters and digits.
  /^(?=.*\d)(?=.*[a-zA-Z])[a-zA-Z\d+/_]{24,}={0,2}$/,
  // A setting with no sign after its name, as in redis.conf and .netrc.
  /(?:requirepass|masterauth|password|passwd|secret|token)[ \t]{1,8}\S/i,
  // The password flags of mysql, curl and redis-cli.
  /(?:^|\s)(?:-p[^\s\d]\S{3}|(?:-u|--user)[ =][^\s:]{1,100}:\S)|(?:redis-cli|sshpass)\b.{0,200} -[ap] \S/,
];

/** `name` may be a whole path. */
export function isCredentialName(name: string): boolean {
  return NAME.test(name.replace(/([a-z])([A-Z])/g, '$1_$2')) && !REFERENCE.test(name);
}

export const isSurelyCredential = (text: string): boolean => UNMISTAKABLE.some((form) => form.test(text));

export const looksLikeCredential = (text: string): boolean =>
  isSurelyCredential(text) || LIKELY.some((form) => form.test(text));
