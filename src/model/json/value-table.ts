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

const nodeFor = <Value>(token?: unknown): Node<Value> => ({ token, first: undefined, others: undefined });

/**
 * A table keyed by plain data, the order of keys included. It is a trie of their parts, which is much faster than
 * making a string of each key. It starts afresh when it holds more parts than `capacity`.
 */
export class ValueTable<Value> {
  private lists = nodeFor<Value>();
  private maps = nodeFor<Value>();
  private size = 0;

  constructor(private readonly capacity: number) {}

  slotFor(key: unknown): Slot<Value> {
    this.limitSize();
    return this.step(this.lists, this.tokenOf(key));
  }

  /**
   * Equal data, made of parts that it shares with all other data that has passed through here. The parts of `data` are
   * replaced in place, and nothing may change it or the result afterwards.
   */
  share<Data>(data: Data): Data {
    if (typeof data !== 'object' || data === null) return data;
    let node = Array.isArray(data) ? this.lists : this.maps;
    for (const name of Object.keys(data) as (keyof Data)[])
      node = this.step(this.step(node, name), (data[name] = this.share(data[name])));
    this.limitSize();
    return (node.value ??= data as unknown as Value) as unknown as Data;
  }

  private limitSize(): void {
    if (this.size > this.capacity) [this.lists, this.maps, this.size] = [nodeFor(), nodeFor(), 0];
  }

  /** A map or list stands for itself by its own node, so keys that differ in one place share all the rest. */
  private tokenOf(data: unknown): unknown {
    if (typeof data !== 'object' || data === null) return data;
    let node = Array.isArray(data) ? this.lists : this.maps;
    if (Array.isArray(data)) for (const item of data) node = this.step(node, this.tokenOf(item));
    else
      for (const name in data)
        node = this.step(this.step(node, name), this.tokenOf(data[name as keyof typeof data]));
    return node;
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
