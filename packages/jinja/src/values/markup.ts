import { equals, repr, type Value } from '@brine/core';
import { checkTextLength } from '../limits';
import { TemplateObject } from './objects';
import { toText } from './printing';
import { textLength } from './text';

const ENTITIES = new Map([
  ['&', '&amp;'],
  ['<', '&lt;'],
  ['>', '&gt;'],
  ['"', '&#34;'],
  ["'", '&#39;'],
]);

/**
 * Text that is not to be escaped again. It is made only inside `{% autoescape true %}`; elsewhere `safe` and `escape`
 * give ordinary strings, which can go into a state's data.
 */
export class Markup extends TemplateObject {
  readonly typeName = 'Markup';

  constructor(readonly text: string) {
    super();
  }

  override str(): string {
    return this.text;
  }

  override repr(): string {
    return `Markup(${repr(this.text)})`;
  }

  override isTruthy(): boolean {
    return this.text !== '';
  }

  override equals(other: Value): boolean {
    return equals(this.text, other);
  }

  override size(): number {
    return textLength(this.text);
  }
}

export function safeIf(autoescape: boolean, text: string): Value {
  return autoescape ? new Markup(text) : text;
}

export function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => ENTITIES.get(character) ?? character);
}

export function escapedText(value: Value): string {
  return value instanceof Markup ? value.text : escapeHtml(toText(value));
}

/** `a ~ b ~ c` */
export function concatenate(values: readonly Value[], autoescape: boolean): Value {
  const isSafe = autoescape && values.some((value) => value instanceof Markup);
  let text = '';
  for (const value of values) {
    text += isSafe ? escapedText(value) : toText(value);
    checkTextLength(text.length);
  }
  return safeIf(isSafe, text);
}
