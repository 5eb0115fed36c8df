/** A queue in which owners take turns, so that many items of one hold up no other's. */
export class FairQueue<Item> {
  readonly #byOwner = new Map<string, Item[]>();

  get isEmpty(): boolean {
    return this.#byOwner.size === 0;
  }

  get size(): number {
    return [...this.#byOwner.values()].reduce((sum, items) => sum + items.length, 0);
  }

  add(owner: string, item: Item, place: 'first' | 'last'): void {
    const items = this.#byOwner.get(owner) ?? [];
    this.#byOwner.set(owner, items);
    if (place === 'first') items.unshift(item);
    else items.push(item);
  }

  take(): Item | undefined {
    for (const [owner, items] of this.#byOwner) {
      const item = items.shift();
      this.#byOwner.delete(owner);
      if (items.length > 0) this.#byOwner.set(owner, items);
      return item;
    }
    return undefined;
  }
}
