import type { Catalog, Reference } from '@brine/core';

/** The item at an index that the code itself worked out. */
export function itemAt<T>(items: readonly T[], index: number): T {
  const item = items[index];
  if (item === undefined) throw new RangeError(`no item at index ${index}`);
  return item;
}

/** What a group holds directly. A state holds nothing. */
export function membersOf(groups: Catalog['groups'], reference: Reference): readonly Reference[] {
  return reference < 0 ? itemAt(groups, ~reference) : [];
}

/** The states that `references` stand for, each once. */
export function statesIn(groups: Catalog['groups'], references: readonly Reference[]): number[] {
  return postOrder(references, { childrenOf: (each) => membersOf(groups, each) }).filter((each) => each >= 0);
}

export interface Walk<Node> {
  childrenOf(node: Node): readonly Node[];
  /** Nodes to leave out, with all that is reached only through them. */
  isDone?(node: Node): boolean;
  /** Told of each node as it takes its place, before the next is entered. */
  onFinish?(node: Node): void;
  /** Told of a path that leads back to its own first node. */
  onCycle?(path: Node[]): void;
}

/** Each node that `roots` lead to, once, after its children. It uses no recursion, so a chain may be of any length. */
export function postOrder<Node>(roots: readonly Node[], walk: Walk<Node>): Node[] {
  const finished: Node[] = [];
  const isOnPath = new Map<Node, boolean>();
  const path: { node: Node; siblings: readonly Node[]; position: number }[] = [];
  let siblings = roots;
  let position = 0;
  while (true) {
    const node = siblings[position++];
    if (node === undefined) {
      const left = path.pop();
      if (!left) return finished;
      ({ siblings, position } = left);
      isOnPath.set(left.node, false);
      finished.push(left.node);
      walk.onFinish?.(left.node);
    } else if (isOnPath.get(node)) {
      walk.onCycle?.(path.slice(path.findIndex((step) => step.node === node)).map((step) => step.node));
    } else if (!isOnPath.has(node) && !walk.isDone?.(node)) {
      isOnPath.set(node, true);
      path.push({ node, siblings, position });
      [siblings, position] = [walk.childrenOf(node), 0];
    }
  }
}
