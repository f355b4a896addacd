import type { Json, JsonObject } from '../../model/json/value.js';
import type { IgnoreStep } from '../../compare/index.js';

type Tokens = readonly string[];

interface Route {
  steps: IgnoreStep[];
  /** What follows was not understood. A path expression only descends, so these steps cover it. */
  cut?: true;
  /** A filter on the way was not fully understood, and so lets more through than it should. */
  loose?: true;
}

const TOKEN = /"(?:[^"\\]|\\.)*"|\.?[A-Za-z_]\w*|\d+(?:\.\d+)?|\.\.|[=!<>|]=|\S/g;
const FIELD = /^\.[A-Za-z_]/;
const MAX_ROUTES = 256;
const MAX_TOKENS = 2000;

/**
 * The paths that a jq expression names, or wider ones: never narrower. Understands fields, indexes,
 * `[]`, `|`, `,`, brackets, and `select` on fields that equal constants. An empty path is the whole object.
 */
export function jqPaths(expression: string): IgnoreStep[][] {
  return routesOf(expression).map((route) => route.steps);
}

/** Those of `jqPaths` that are no wider than the expression. */
export function exactJqPaths(expression: string): IgnoreStep[][] {
  return routesOf(expression)
    .filter((route) => !route.cut && !route.loose)
    .map((route) => route.steps);
}

function routesOf(expression: string): Route[] {
  const tokens = expression.match(TOKEN) ?? [];
  // A comment or an interpolated string can hide any token from this simple a reader.
  const opaque = tokens.some((token) => token === '#' || token === '"' || token.includes('\\('));
  if (opaque || tokens.length > MAX_TOKENS) return [cut({ steps: [] })];
  return pipeline(tokens, { steps: [] });
}

function pipeline(tokens: Tokens, start: Route): Route[] {
  let routes = [start];
  for (const stage of split(tokens, '|')) {
    const terms = split(stage, ',');
    const next = routes.flatMap((route) => (route.cut ? route : terms.flatMap((one) => term(one, route))));
    if (next.length > MAX_ROUTES) return routes.map(cut);
    routes = next;
  }
  return routes;
}

function term(tokens: Tokens, route: Route): Route[] {
  const filters = tokens[0] === 'select';
  const open = filters ? 1 : 0;
  if (tokens[open] !== '(') return [follow(tokens, route) ?? cut(route)];

  const close = closing(tokens, open);
  const rest = tokens.slice(close + 1);
  if (close < 0 || !follow(rest, route)) return [cut(route)];
  const inside = tokens.slice(open + 1, close);
  const routes = filters ? select(inside, route) : pipeline(inside, route);
  return routes.map((found) => follow(rest, found) ?? cut(found));
}

/** Follows a chain such as `.a."b"[0][]?`. Undefined if the tokens are anything else. */
function follow(tokens: Tokens, start: Route): Route | undefined {
  let route = start;
  const add = (step: IgnoreStep | undefined) => {
    if (!route.cut) route = step ? { ...route, steps: [...route.steps, step] } : cut(route);
  };
  for (let at = 0; at < tokens.length; at++) {
    const token = tokens[at] ?? '';
    if (FIELD.test(token)) add({ name: token.slice(1) });
    else if (token.startsWith('"') && tokens[at - 1] === '.') add(subscript([token]));
    else if (token === '[') {
      const close = closing(tokens, at);
      if (close < 0) return undefined;
      add(subscript(tokens.slice(at + 1, close)));
      at = close;
    } else if (token !== '.' && token !== '?') return undefined;
  }
  return route;
}

function subscript(tokens: Tokens): IgnoreStep | undefined {
  if (tokens.length === 0) return { where: {} };
  const key = constant(tokens);
  return typeof key === 'string' || typeof key === 'number' ? { name: String(key) } : undefined;
}

/** A filter can only narrow, so whatever part of it is not understood is simply left out. */
function select(condition: Tokens, route: Route): Route[] {
  const last = route.steps.at(-1);
  const looser = ['|', ',', '/', 'if', 'try'].some((token) => split(condition, token).length > 1);
  if (!last || !('where' in last) || looser) return [{ ...route, loose: true }];
  return split(condition, 'or').map((alternative) => {
    const tests = split(alternative, 'and');
    const equalities = tests.flatMap(equality);
    const where: JsonObject = { ...last.where, ...Object.fromEntries(equalities) };
    const steps = [...route.steps.slice(0, -1), { where }];
    return equalities.length < tests.length ? { ...route, steps, loose: true } : { ...route, steps };
  });
}

function equality(tokens: Tokens): [string, Json][] {
  const [field, literal] = FIELD.test(tokens[0] ?? '') ? [tokens[0], tokens[2]] : [tokens[2], tokens[0]];
  if (tokens.length !== 3 || tokens[1] !== '==' || !field || !literal || !FIELD.test(field)) return [];
  const value = constant([literal]);
  return value === undefined ? [] : [[field.slice(1), value]];
}

function constant(tokens: Tokens): string | number | boolean | undefined {
  if (tokens.length !== 1) return undefined;
  try {
    return (JSON.parse(tokens.join('')) as string | number | boolean | null) ?? undefined;
  } catch {
    return undefined;
  }
}

function cut({ steps }: Route): Route {
  return { steps, cut: true };
}

function nesting(token: string | undefined): number {
  if (token === '(' || token === '[' || token === '{') return 1;
  return token === ')' || token === ']' || token === '}' ? -1 : 0;
}

/** The position of the bracket that closes the one at `open`, or -1. */
function closing(tokens: Tokens, open: number): number {
  let depth = 0;
  return tokens.findIndex((token, at) => at >= open && (depth += nesting(token)) === 0);
}

/** Splits at separators that are outside all brackets. */
function split(tokens: Tokens, separator: string): Tokens[] {
  const parts: string[][] = [[]];
  let depth = 0;
  for (const token of tokens) {
    depth += nesting(token);
    if (depth === 0 && token === separator) parts.push([]);
    else parts.at(-1)?.push(token);
  }
  return parts;
}
