import { BrineError, type Value } from '@brine/core';
import { TemplateObject } from './objects';

/** What a missing name, attribute or item gives. It can be stored and tested; when strict, any other use fails. */
export class Undefined extends TemplateObject {
  readonly typeName = 'undefined';

  /** `explain` is put off because most undefined values end in `default` or `is defined`. */
  constructor(
    private readonly explain: () => string,
    private readonly strict = true,
  ) {
    super();
  }

  fail(): never {
    throw new BrineError(this.explain());
  }

  checkUsable(): void {
    if (this.strict) this.fail();
  }

  override repr(): string {
    return 'Undefined';
  }

  override str(): string {
    return this.unlessStrict('');
  }

  override isTruthy(): boolean {
    return this.unlessStrict(false);
  }

  override equals(other: Value): boolean {
    return this.unlessStrict(other instanceof Undefined && other.unlessStrict(true));
  }

  override items(): readonly Value[] {
    return this.unlessStrict([]);
  }

  override size(): number {
    return this.unlessStrict(0);
  }

  override attribute(): never {
    this.fail();
  }

  override item(): never {
    this.fail();
  }

  override call(): never {
    this.fail();
  }

  private unlessStrict<T>(answer: T): T {
    this.checkUsable();
    return answer;
  }
}

/** The value itself, or the error that says why it is undefined. */
export function defined(value: Value): Value {
  return value instanceof Undefined ? value.fail() : value;
}
