import { didYouMean, repr, str, type Value } from '@brine/core';
import { TemplateObject } from '../values/objects';
import type { Page } from './frame';
import type { Output } from './output';

/** An imported template: its top-level variables and macros, and its text when printed. */
export class Module extends TemplateObject {
  readonly typeName = 'module';

  constructor(
    private readonly file: string,
    private readonly page: Page,
    readonly output: Output,
  ) {
    super();
  }

  override attribute(name: string): Value | undefined {
    return this.page.exported.has(name) ? this.page.top.variables.get(name) : undefined;
  }

  override describeMissing(key: Value): string {
    return `${this.file} does not export ${repr(key)}${didYouMean(str(key), this.page.exported)}`;
  }

  override str(): string {
    return this.output.text;
  }

  override repr(): string {
    return `<TemplateModule ${repr(this.file)}>`;
  }
}
