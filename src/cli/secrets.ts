import { concealer } from '../deployers/command/typed-values.js';

/** The values from Secrets that this process has met, and that nothing it prints may hold. */
export const secrets: string[] = [];

let conceal = (text: string) => text;

export function hideSecrets(values: string[]): void {
  secrets.push(...new Set(values.filter((value) => !secrets.includes(value))));
  // A request's path has them percent-encoded.
  const forms = secrets.flatMap((text) => [text, encodeURIComponent(text)]);
  conceal = concealer(forms.map((text) => ({ key: '', text })));
}

/** For a line that is not part of a report, such as an error or a log of requests. */
export const withoutSecrets = (text: string): string => conceal(text);
