import { equals, type BrineError, type Value } from '@brine/core';
import { LazySequence } from './objects';

/**
 * What `map`, `select` and their kin give. Like Python's, it is true even when empty and can be read only once.
 * Its items are made in advance, so a `failure` to make one is kept until a reader gets that far.
 */
export class Generator extends LazySequence {
  readonly typeName = 'generator';
  private position = 0;

  constructor(
    private readonly made: readonly Value[],
    readonly failure?: BrineError,
  ) {
    super();
  }

  next(): Value | undefined {
    const item = this.made[this.position++];
    if (item === undefined && this.failure) throw this.failure;
    return item;
  }

  /** The unread items before any failure. */
  drain(): readonly Value[] {
    const rest = this.made.slice(this.position);
    this.position = this.made.length;
    return rest;
  }

  override items(): readonly Value[] {
    if (this.failure) throw this.failure;
    return this.drain();
  }

  override contains(item: Value): boolean {
    for (let next = this.next(); next !== undefined; next = this.next()) if (equals(next, item)) return true;
    return false;
  }

  override repr(): string {
    return '<generator object>';
  }
}
