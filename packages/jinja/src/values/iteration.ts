import { BrineError, equals, isBytes, isDict, isList, typeName, type Value } from '@brine/core';
import { checkItemCount } from '../limits';
import { wrongType } from './arguments';
import { Generator } from './generator';
import { lookUp } from './mappings';
import { TemplateObject } from './objects';
import { charactersOf, textLength } from './text';

/** What a Python `for` visits. A list is given as it is, not copied. */
export function iterate(value: Value): readonly Value[] {
  if (isList(value)) return value;
  if (isDict(value)) return [...value.keys()];
  if (typeof value === 'string') return charactersOf(value);
  if (isBytes(value)) {
    checkItemCount(value.length);
    return Array.from(value);
  }
  if (value instanceof TemplateObject && value.items) return value.items();
  throw new BrineError(`cannot loop over a value of type ${typeName(value)}`);
}

export function isIterable(value: Value): boolean {
  if (value instanceof TemplateObject) return value.items !== undefined;
  return typeof value === 'string' || isList(value) || isDict(value) || isBytes(value);
}

export function lengthOf(value: Value): number {
  if (typeof value === 'string') return textLength(value);
  if (isList(value) || isBytes(value)) return value.length;
  if (isDict(value)) return value.size;
  if (value instanceof TemplateObject && value.size) return value.size();
  const advice = value instanceof Generator ? '; put it through | list first' : '';
  throw new BrineError(`a value of type ${typeName(value)} has no length${advice}`);
}

/** `item in container` */
export function contains(container: Value, item: Value): boolean {
  if (typeof container === 'string') {
    if (typeof item !== 'string') throw wrongType('a string to look for in a string', item);
    return container.includes(item);
  }
  if (isDict(container)) return lookUp(container, item) !== undefined;
  if (isBytes(container) && isBytes(item)) return Buffer.from(container).includes(Buffer.from(item));
  if (container instanceof TemplateObject && container.contains) return container.contains(item);
  if (!isIterable(container)) throw new BrineError(`cannot look inside a value of type ${typeName(container)}`);
  return iterate(container).some((candidate) => equals(candidate, item));
}
