import type { Dict, Value } from '@brine/core';
import { TemplateObject } from './objects';
import { toRepr } from './printing';

/** The one kind of object whose attributes `set` can assign, which carries values out of a loop. */
export class Namespace extends TemplateObject {
  readonly typeName = 'namespace';

  constructor(readonly fields: Dict) {
    super();
  }

  override attribute(name: string): Value | undefined {
    return this.fields.get(name);
  }

  override names(): string[] {
    return [...this.fields.keys()].filter((key) => typeof key === 'string');
  }

  override repr(): string {
    return `<Namespace ${toRepr(this.fields)}>`;
  }
}
