import { loadAll, type Schema } from 'js-yaml';

/** A value as the parser met it. A map's children are its keys and values in turn. */
export interface Located {
  value: unknown;
  line: number;
  children: Located[];
}

/** Each document of a small YAML text, with the lines of its parts. */
export function locateYaml(text: string, schema: Schema): Located[] {
  const root: Located = { value: undefined, line: 1, children: [] };
  const open = [root];
  loadAll(text, null, {
    schema,
    listener(event, { line, result }) {
      const node = event === 'open' ? undefined : open.pop();
      if (!node) {
        open.push({ value: undefined, line: line + 1, children: [] });
        return;
      }
      // The parser first tries every value as the key of a map, and so reports some twice.
      const [only, other] = node.children;
      open.at(-1)?.children.push(only && !other && only.value === result ? only : { ...node, value: result });
    },
  });
  return root.children;
}

/** The line of the key or item at the path, or of as much of the path as there is. */
export function lineAt(node: Located, [step, ...rest]: readonly PropertyKey[], line = node.line): number {
  const { children } = node;
  const index =
    typeof step === 'number' ? step : children.findIndex(({ value }, at) => at % 2 === 0 && value === step);
  const [named, value] = [children[index], children[typeof step === 'number' ? index : index + 1]];
  if (!named) return line;
  return value ? lineAt(value, rest, named.line) : named.line;
}
