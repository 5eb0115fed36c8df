import { BrineError, type Value } from '@brine/core';
import { checkTextLength } from '../limits';
import { describeMissing, getAttribute, getItem } from '../values/access';
import { converted, formatValue } from './spec';

const PIECE = /\{\{|\}\}|\{([^{}]*(?:\{[^{}]*\}[^{}]*)*)\}|[{}]/g;
const FIELD = /^([^.[!:]*)((?:\.[^.[!:]+|\[[^\]]+\])*)(?:!(.))?(?::(.*))?$/s;
const ACCESSOR = /\.([^.[]+)|\[([^\]]+)\]/g;

/** Python's `template.format(...)`. */
export function braceFormat(
  template: string,
  args: readonly Value[],
  named: (name: string) => Value | undefined,
): string {
  let automatic = 0;
  let isNumbered = false;
  let length = 0;

  function argument(name: string): Value {
    const position = name === '' ? automatic++ : /^\d+$/.test(name) ? Number(name) : undefined;
    isNumbered ||= name !== '' && position !== undefined;
    if (isNumbered && automatic > 0) throw new BrineError('a format cannot mix {} with numbered fields');
    const value = position === undefined ? named(name) : args[position];
    if (value === undefined) throw new BrineError(`format was given no value for {${position ?? name}}`);
    return value;
  }

  function field(text: string): string {
    const match = FIELD.exec(text);
    if (!match) throw new BrineError(`'{${text}}' is not a valid format field`);
    const [, name = '', path = '', conversion, spec = ''] = match;
    const value = follow(argument(name), path);
    const result = formatValue(conversion ? converted(value, conversion) : value, expand(spec));
    checkTextLength((length += result.length));
    return result;
  }

  function expand(text: string): string {
    return text.replace(PIECE, (piece, inside: string | undefined) => {
      if (inside !== undefined) return field(inside);
      if (piece.length === 1) throw new BrineError(`a format has a single '${piece}'; write it twice to print it`);
      return piece.charAt(0);
    });
  }

  return expand(template);
}

function follow(start: Value, path: string): Value {
  let value = start;
  for (const [, attribute, index = ''] of path.matchAll(ACCESSOR)) {
    const key = attribute ?? (/^\d+$/.test(index) ? Number(index) : index);
    const next = attribute === undefined ? getItem(value, key) : getAttribute(value, attribute);
    if (next === undefined) throw new BrineError(describeMissing(value, key));
    value = next;
  }
  return value;
}
