import { BrineError } from '@brine/core';
import { LIMITS } from '../limits';
import { errorAt, Source, type Site } from '../source';
import { Parser, type Grammar } from '../syntax/parser';
import { parseTemplate } from '../syntax/statements';
import type { Execute } from './frame';
import { compileBody } from './statements';

export interface Block {
  readonly name: string;
  readonly required: boolean;
  readonly execute: Execute;
}

/** A parsed template, as a tree of closures. It holds nothing of any render. */
export class Template {
  readonly start: Site;
  readonly execute: Execute;
  readonly blocks = new Map<string, Block>();

  constructor(
    text: string,
    readonly file: string,
    grammar: Grammar,
  ) {
    if (text.length > LIMITS.sourceLength) {
      const message = `the template is longer than the limit of ${LIMITS.sourceLength} characters`;
      throw new BrineError(message, { place: { file, line: 1 } });
    }
    const source = new Source(text, file);
    this.start = { source, offset: 0 };
    try {
      const parser = new Parser(source, grammar);
      this.execute = compileBody(parseTemplate(parser), this);
      for (const [name, { required, body }] of parser.blocks) {
        this.blocks.set(name, { name, required, execute: compileBody(body, this) });
      }
    } catch (error) {
      // Nesting has a limit, but a chain of thousands of operators or filters is as deep a tree.
      throw error instanceof RangeError ? errorAt(this.start, 'an expression in this template is too long') : error;
    }
  }
}
