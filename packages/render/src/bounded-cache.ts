/** A cache bounded by its number of entries and by the total length of their keys. The least recently used go first. */
export class BoundedCache<T extends object> {
  private readonly entries = new Map<string, T>();
  private characters = 0;

  constructor(private readonly limits: { readonly entries: number; readonly characters: number }) {}

  obtain(key: string, make: () => T): T {
    if (key.length > this.limits.characters) return make();
    const value = this.entries.get(key) ?? make();
    if (!this.entries.delete(key)) this.makeRoomFor(key);
    this.entries.set(key, value);
    return value;
  }

  private makeRoomFor(key: string): void {
    this.characters += key.length;
    for (const oldest of this.entries.keys()) {
      if (this.entries.size < this.limits.entries && this.characters <= this.limits.characters) return;
      this.entries.delete(oldest);
      this.characters -= oldest.length;
    }
  }
}
