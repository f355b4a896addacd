/** A place in the table, which equal data share. */
export interface Slot<Value> {
  value?: Value;
}

/** Most nodes have one successor, and so need no map. */
interface Node<Value> extends Slot<Value> {
  token: unknown;
  first: Node<Value> | undefined;
  others: Map<unknown, Node<Value>> | undefined;
}

const [LIST, MAP, END] = [Symbol('list'), Symbol('map'), Symbol('end')];

const nodeFor = <Value>(token: unknown): Node<Value> => ({ token, first: undefined, others: undefined });

/**
 * A table keyed by plain data, the order of keys included. It is a trie of their parts, which is much faster than
 * making a string of each key. It starts afresh when it holds more parts than `capacity`.
 */
export class ValueTable<Value> {
  private root = nodeFor<Value>(undefined);
  private size = 0;

  constructor(private readonly capacity: number) {}

  slotFor(key: unknown): Slot<Value> {
    if (this.size > this.capacity) [this.root, this.size] = [nodeFor(undefined), 0];
    return this.walk(this.root, key);
  }

  private walk(from: Node<Value>, data: unknown): Node<Value> {
    if (typeof data !== 'object' || data === null) return this.step(from, data);
    let node = this.step(from, Array.isArray(data) ? LIST : MAP);
    if (Array.isArray(data)) for (const item of data) node = this.walk(node, item);
    else for (const name in data) node = this.walk(this.step(node, name), data[name as keyof typeof data]);
    return this.step(node, END);
  }

  private step(from: Node<Value>, token: unknown): Node<Value> {
    const known = from.first && from.first.token === token ? from.first : from.others?.get(token);
    if (known) return known;
    const node = nodeFor<Value>(token);
    if (from.first) (from.others ??= new Map()).set(token, node);
    else from.first = node;
    this.size++;
    return node;
  }
}
