import type { Requisites, RunAnswer } from '../../answers';

export type Link = Requisites['links'][number];

/** These are no requisites: one leads from a caller to a delayed state, the other from a member to its group. */
export const DELAYED = 'delayed';
export const MEMBER = 'member';

/** A run's states as a graph. A node is the index of a state or, when negative, a group that requisites name as one. */
export class Relations {
  readonly #into = new Map<number, Link[]>();
  readonly #outOf = new Map<number, Link[]>();

  constructor({ states, requisites }: Pick<RunAnswer, 'states' | 'requisites'>) {
    const { links = [], groups = [] } = requisites ?? {};
    const exists = (node: number): boolean => (node < 0 ? ~node < groups.length : node < states.length);
    const add = (link: Link): void => {
      if (link.needed === link.needing || !exists(link.needed) || !exists(link.needing)) return;
      if (!this.#into.get(link.needing)?.push(link)) this.#into.set(link.needing, [link]);
      if (!this.#outOf.get(link.needed)?.push(link)) this.#outOf.set(link.needed, [link]);
    };
    links.forEach(add);
    // A set visits what is added to it meanwhile, so this reaches the groups within groups.
    const [sources, sinks] = [new Set(links.map(({ needed }) => needed)), new Set(links.map(({ needing }) => needing))];
    for (const group of sources) {
      for (const member of groups[~group] ?? []) {
        add({ kind: MEMBER, needed: member, needing: group });
        sources.add(member);
      }
    }
    for (const group of sinks) {
      for (const member of groups[~group] ?? []) {
        add({ kind: MEMBER, needed: group, needing: member });
        sinks.add(member);
      }
    }
    states.forEach(
      ({ caller }, index) => caller !== undefined && add({ kind: DELAYED, needed: caller, needing: index }),
    );
  }

  /** Every node that has a link. */
  get linked(): number[] {
    return [...new Set([...this.#outOf.keys(), ...this.#into.keys()])];
  }

  linksInto(node: number): readonly Link[] {
    return this.#into.get(node) ?? [];
  }

  /** The states on one side of a state, by the kind of link, with groups spelt out. */
  neighbours(state: number, side: 'needed' | 'needing'): Map<string, number[]> {
    const links = side === 'needed' ? this.#into : this.#outOf;
    const found = new Map<string, Set<number>>();
    const passed = new Set<string>();
    const paths = [{ node: state, kind: MEMBER }];
    for (const path of paths) {
      for (const link of links.get(path.node) ?? []) {
        const [node, kind] = [link[side], link.kind === MEMBER ? path.kind : link.kind];
        if (node >= 0) found.set(kind, (found.get(kind) ?? new Set<number>()).add(node));
        else if (passed.size < passed.add(`${kind} ${node}`).size) paths.push({ node, kind });
      }
    }
    return new Map(Array.from(found, ([kind, states]) => [kind, [...states].sort((a, b) => a - b)]));
  }

  /** The nodes that are fewest links away, itself first. */
  nearest(node: number, most: number): number[] {
    const reached = new Set([node]);
    for (const each of reached) {
      for (const { needed, needing } of [...this.linksInto(each), ...(this.#outOf.get(each) ?? [])]) {
        if (reached.size >= most) return [...reached];
        reached.add(needed).add(needing);
      }
    }
    return [...reached];
  }
}
