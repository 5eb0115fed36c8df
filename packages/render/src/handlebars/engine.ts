import { BrineError, describeError, type Awaitable, type FunctionCaller, type Kwargs } from '@brine/core';
import type { Rendered } from '@brine/jinja';
import Handlebars from 'handlebars';
import { BoundedCache } from '../bounded-cache';
import type { TemplateSource } from '../contract';
import { TEMPLATE_CACHE } from '../limits';
import { SourceLines } from '../source-lines';
import { HandlebarsRender, type CompiledTemplate } from './render';
import { Rewriter } from './rewrite';

/** Compiles Handlebars templates, and keeps them for the next render. */
export class HandlebarsEngine {
  private readonly handlebars = Handlebars.create();
  private readonly templates = new BoundedCache<CompiledTemplate>(TEMPLATE_CACHE);

  constructor() {
    // It would print among a command's own output.
    this.handlebars.unregisterHelper('log');
  }

  render({ text, path }: TemplateSource, variables: Kwargs, functions: FunctionCaller): Awaitable<Rendered> {
    const template = this.templates.obtain(`${path}\0${text}`, () => this.compile(text.replace(/\r\n?/g, '\n'), path));
    return new HandlebarsRender(template, variables, functions).run();
  }

  private compile(text: string, file: string): CompiledTemplate {
    const lines = new SourceLines(text, file);
    const program = this.parse(text, lines);
    new Rewriter(text, lines).program(program);
    return { lines, execute: this.handlebars.compile(program, { noEscape: true, knownHelpers: { log: false } }) };
  }

  private parse(text: string, lines: SourceLines): hbs.AST.Program {
    try {
      return this.handlebars.parse(text);
    } catch (cause) {
      throw syntaxError(cause, lines);
    }
  }
}

/** Handlebars gives the place only within its message, in one of two forms. */
function syntaxError(cause: unknown, lines: SourceLines): BrineError {
  const report = describeError(cause);
  const [, message, line, column] = /^(.*) - (\d+):(\d+)$/s.exec(report) ?? [];
  if (message !== undefined) {
    return new BrineError(message, {
      ...lines.originAt(lines.offsetAt({ line: Number(line), column: Number(column) })),
      cause,
    });
  }
  const { place, sourceLine } = lines.originAt(
    lines.offsetAt({ line: Number(/ on line (\d+)/.exec(report)?.[1] ?? 1), column: 0 }),
  );
  return new BrineError(describeSyntaxFault(report), {
    place: { file: place.file, line: place.line },
    sourceLine,
    cause,
  });
}

function describeSyntaxFault(report: string): string {
  const found = /got '(\w+)'$/.exec(report)?.[1];
  if (found === 'EOF') return 'the template ends inside a tag or block that is not closed';
  if (found === 'CLOSE_UNESCAPED') return "Handlebars reads '}}}' as one mark; put a space before the last brace";
  return "this is not valid Handlebars; to write '{{' itself, put a backslash before it";
}
