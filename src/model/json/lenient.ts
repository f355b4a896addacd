import { getIn, type Json } from './value.js';

// A controller's objects are read without their schema: a field of the wrong type counts as absent.

export function textAt(value: Json | undefined, ...names: string[]): string | undefined {
  const found = getIn(value, ...names);
  return typeof found === 'string' && found !== '' ? found : undefined;
}

export function listAt(value: Json | undefined, ...names: string[]): Json[] {
  const found = getIn(value, ...names);
  return Array.isArray(found) ? found : [];
}

export function textsAt(value: Json | undefined, ...names: string[]): string[] {
  return listAt(value, ...names).filter((item) => typeof item === 'string');
}
