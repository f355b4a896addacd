import { memoized } from '../memo.js';
import type { Element, Path } from '../fieldset/path.js';
import type { FieldSet } from '../fieldset/set.js';
import { sharedChild, sharedRoot, type SharedPath } from '../fieldset/shared-paths.js';

/** Several owners' field sets laid over each other, to ask who owns a path. */
export interface OwnerTree<Owner> {
  readonly path: Path;
  /** Those who own this very path. */
  owners: readonly Owner[];
  /** Those who own this path or anything beneath it. */
  involved: readonly Owner[];
  /** Absent on a leaf. */
  children?: Map<Element, OwnerTree<Owner>>;
}

const NOBODY: readonly never[] = [];

export function buildTree<Owner>(claims: Iterable<readonly [Owner, FieldSet]>): OwnerTree<Owner> {
  const top = sharedRoot();
  const root = emptyNode<Owner>(top);
  for (const [owner, fields] of claims) overlay(root, top, fields, joiner(owner));
  return root;
}

export function nodeAt<Owner>(tree: OwnerTree<Owner>, path: Path): OwnerTree<Owner> | undefined {
  return path.reduce<OwnerTree<Owner> | undefined>((node, element) => node?.children?.get(element), tree);
}

/** The node and all beneath it, parents first. */
export function nodesOf<Owner>(tree: OwnerTree<Owner>): OwnerTree<Owner>[] {
  return tree.children ? [tree, ...[...tree.children.values()].flatMap(nodesOf)] : [tree];
}

function emptyNode<Owner>({ path }: SharedPath): OwnerTree<Owner> {
  return { path, owners: NOBODY, involved: NOBODY, children: undefined };
}

type Join<Owner> = (others: readonly Owner[]) => readonly Owner[];

/** Adds an owner to a list. A tree has many nodes and few distinct lists, so those are shared. */
function joiner<Owner>(owner: Owner): Join<Owner> {
  const alone = [owner];
  const joined = memoized((others: readonly Owner[]) =>
    others.includes(owner) ? others : [...others, owner],
  );
  return (others) => (others.length === 0 ? alone : joined(others));
}

function overlay<Owner>(node: OwnerTree<Owner>, at: SharedPath, fields: FieldSet, join: Join<Owner>): void {
  node.involved = join(node.involved);
  if (fields.member) node.owners = join(node.owners);
  if (fields.children.size === 0) return;
  const children = (node.children ??= new Map<Element, OwnerTree<Owner>>());
  for (const [element, subset] of fields.children) {
    const childAt = sharedChild(at, element);
    let child = children.get(element);
    if (!child) children.set(element, (child = emptyNode(childAt)));
    overlay(child, childAt, subset, join);
  }
}
