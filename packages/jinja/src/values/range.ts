import { BrineError, equals, type Value } from '@brine/core';
import { checkItemCount } from '../limits';
import { LazySequence } from './objects';

export class Range extends LazySequence {
  readonly typeName = 'range';

  constructor(
    readonly start: number,
    readonly stop: number,
    readonly step: number,
  ) {
    super();
    if (step === 0) throw new BrineError('the step of a range cannot be zero');
    checkItemCount(this.size());
  }

  override size(): number {
    return Math.max(0, Math.ceil((this.stop - this.start) / this.step));
  }

  override items(): readonly Value[] {
    const items = [];
    for (let index = 0, size = this.size(); index < size; index++) items.push(this.start + index * this.step);
    return items;
  }

  override item(key: Value): Value | undefined {
    if (typeof key !== 'number' || !Number.isInteger(key)) return undefined;
    const index = key < 0 ? key + this.size() : key;
    return index >= 0 && index < this.size() ? this.start + index * this.step : undefined;
  }

  override attribute(name: string): Value | undefined {
    return name === 'start' || name === 'stop' || name === 'step' ? this[name] : undefined;
  }

  override isTruthy(): boolean {
    return this.size() > 0;
  }

  override equals(other: Value): boolean {
    return other instanceof Range && equals([...this.items()], [...other.items()]);
  }

  override repr(): string {
    return `range(${[this.start, this.stop, ...(this.step === 1 ? [] : [this.step])].join(', ')})`;
  }
}
