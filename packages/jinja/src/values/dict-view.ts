import { equals, tuple, type Dict, type Value } from '@brine/core';
import { lookUp } from './mappings';
import { LazySequence } from './objects';
import { toRepr } from './printing';

/** What `keys()`, `values()` and `items()` give. It reads the mapping only as far as it is itself read. */
export class DictView extends LazySequence {
  readonly typeName: string;

  constructor(
    private readonly mapping: Dict,
    private readonly part: 'keys' | 'values' | 'items',
  ) {
    super();
    this.typeName = `dict_${part}`;
  }

  override items(): Value[] {
    return this.part === 'items' ? Array.from(this.mapping, tuple) : [...this.mapping[this.part]()];
  }

  override size(): number {
    return this.mapping.size;
  }

  override contains(value: Value): boolean {
    if (this.part === 'keys') return lookUp(this.mapping, value) !== undefined;
    return this.items().some((item) => equals(item, value));
  }

  override isTruthy(): boolean {
    return this.size() > 0;
  }

  override equals(other: Value): boolean {
    if (!(other instanceof DictView) || this.part === 'values' || other.part === 'values') return false;
    return this.size() === other.size() && this.items().every((item) => other.contains(item));
  }

  override repr(): string {
    return `${this.typeName}(${toRepr(this.items())})`;
  }
}
