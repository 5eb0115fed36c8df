import { BrineError, describeError, type Awaitable, type FunctionCaller, type Kwargs } from '@brine/core';
import { LIMITS, type Rendered } from '@brine/jinja';
import Handlebars from 'handlebars';
import { BoundedCache } from '../bounded-cache';
import type { TemplateSource } from '../contract';
import { TEMPLATE_CACHE } from '../limits';
import { SourceLines } from '../source-lines';
import { HandlebarsRender, type CompiledTemplate } from './render';
import { HELPER_NAMES, Rewriter } from './rewrite';

/** Compiles Handlebars templates, and keeps them for the next render. */
export class HandlebarsEngine {
  private readonly handlebars = Handlebars.create();
  private readonly templates = new BoundedCache<CompiledTemplate>(TEMPLATE_CACHE);
  private readonly options: CompileOptions = {
    noEscape: true,
    knownHelpersOnly: true,
    knownHelpers: {
      // Of Handlebars' own, `log` would print among a command's output, and the other two are not for templates.
      log: false,
      helperMissing: false,
      blockHelperMissing: false,
      ...Object.fromEntries(HELPER_NAMES.map((name) => [name, true])),
    },
  };

  render({ text, path }: TemplateSource, variables: Kwargs, functions: FunctionCaller): Awaitable<Rendered> {
    const template = this.templates.obtain(`${path}\0${text}`, () => this.compile(text.replace(/\r\n?/g, '\n'), path));
    return new HandlebarsRender(template, variables, functions).run();
  }

  private compile(text: string, file: string): CompiledTemplate {
    const lines = new SourceLines(text, file);
    checkNesting(text, lines);
    const program = this.parse(text, lines);
    new Rewriter(text, lines).program(program);
    return { lines, execute: this.handlebars.compile(program, this.options) };
  }

  private parse(text: string, lines: SourceLines): hbs.AST.Program {
    try {
      return this.handlebars.parse(text);
    } catch (cause) {
      throw syntaxError(cause, lines);
    }
  }
}

/** The parser takes time that grows with the square of the depth, so this looks first. */
function checkNesting(text: string, lines: SourceLines): void {
  let depth = 0;
  for (const { 1: closes, index } of text.matchAll(/(?<!\\)\{\{~?(?:#|\^(?!\s*~?\})|(\/))/g)) {
    depth += closes ? -1 : 1;
    if (depth > LIMITS.nesting)
      throw new BrineError(`blocks are nested more than ${LIMITS.nesting} deep`, lines.originAt(index));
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
