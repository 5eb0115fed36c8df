import { BrineError, describeError, didYouMean, isBytes, isDict, isList, repr, str, traverse } from '@brine/core';
import type { Awaitable, Call, Dict, FunctionCaller, Kwargs, Value } from '@brine/core';
import { dumpJson } from '@brine/formats';
import { checkTextLength, type Origin, type Rendered } from '@brine/jinja';
import { MAX_HANDLEBARS_WAITS } from '../limits';
import { lastAtOrBefore, type SourceLines } from '../source-lines';
import { REQUIRE, WRITE_TEXT, WRITE_VALUE } from './rewrite';
import { Views } from './views';

export interface CompiledTemplate {
  readonly lines: SourceLines;
  readonly execute: HandlebarsTemplateDelegate<unknown>;
}

/** Unwinds a pass that has reached a call whose answer is on its way. */
class Waiting extends Error {
  constructor(readonly answered: Promise<unknown>) {
    super('waiting for an answer');
  }
}

/** One render. Helpers cannot wait, so it starts again after each wait, and is given the answers so far in order. */
export class HandlebarsRender {
  private readonly context: Dict;
  private readonly answers: { readonly fun: string; readonly value: Value }[] = [];
  private waits = 0;

  constructor(
    private readonly template: CompiledTemplate,
    variables: Kwargs,
    private readonly functions: FunctionCaller,
  ) {
    this.context = new Map(variables);
  }

  run(): Awaitable<Rendered> {
    try {
      return this.pass();
    } catch (error) {
      if (!(error instanceof Waiting)) throw error;
      return error.answered.then(() => this.run());
    }
  }

  private pass(): Rendered {
    const views = new Views();
    const output = new Output(this.template.lines);
    let calls = 0;
    const helpers = {
      [WRITE_TEXT]: (offset: number, text: string) => this.at(offset, () => output.write(text, offset, true)),
      [WRITE_VALUE]: (offset: number, view: unknown) =>
        this.at(offset, () => output.write(printed(views.valueOf(view) ?? null), offset, false)),
      [REQUIRE]: (offset: number, written: string, view: unknown) =>
        view === undefined ? this.at(offset, () => this.failOnMissing(written)) : view,
      salt: (offset: number, ...given: unknown[]) =>
        this.at(offset, () => views.of(this.answer(calls++, callFrom(given, views), offset))),
    };
    this.template.execute(views.of(this.context), {
      helpers,
      allowProtoMethodsByDefault: false,
      allowProtoPropertiesByDefault: false,
    });
    return output;
  }

  private answer(index: number, call: Call, offset: number): Value {
    const { fun } = call;
    const known = this.answers[index];
    if (known?.fun === fun) return known.value;
    if (known)
      throw new BrineError(
        `an earlier call changed what this template reads, so it reached ${fun} in place of ${known.fun}`,
      );
    if (this.waits === MAX_HANDLEBARS_WAITS) {
      throw new BrineError(`a Handlebars template may wait for at most ${MAX_HANDLEBARS_WAITS} calls`);
    }
    const answer = this.functions.call(call);
    const keep = (value: Value): Value => {
      this.answers.push({ fun, value });
      return value;
    };
    if (!(answer instanceof Promise)) return keep(answer);
    this.waits++;
    throw new Waiting(answer.then(keep, (error: unknown) => Promise.reject(this.placed(error, offset))));
  }

  private failOnMissing(written: string): never {
    const steps = written.replace(/^@root\./, '').split('.');
    const depth = steps.findIndex(
      (_, index) => traverse(this.context, steps.slice(0, index + 1).join('.'), '.') === undefined,
    );
    const parent = depth > 0 ? traverse(this.context, steps.slice(0, depth).join('.'), '.') : this.context;
    const hint =
      depth < 0
        ? `; from inside a block, write '@root.${written}'`
        : didYouMean(steps[depth] ?? '', isDict(parent) ? Array.from(parent.keys(), str) : []);
    throw new BrineError(`'${written}' is undefined${hint}`);
  }

  private at<T>(offset: number, action: () => T): T {
    try {
      return action();
    } catch (error) {
      throw error instanceof BrineError ? this.placed(error, offset) : error;
    }
  }

  private placed(error: unknown, offset: number): BrineError {
    if (error instanceof BrineError && error.place) return error;
    return new BrineError(describeError(error), { ...this.template.lines.originAt(offset), cause: error });
  }
}

/** The text of one pass, and where each piece of it came from. */
class Output implements Rendered {
  text = '';
  private readonly starts: number[] = [];
  private readonly sources: { readonly offset: number; readonly isLiteral: boolean }[] = [];

  constructor(private readonly lines: SourceLines) {}

  write(text: string, offset: number, isLiteral: boolean): string {
    checkTextLength(this.text.length + text.length);
    if (text !== '') {
      this.starts.push(this.text.length);
      this.sources.push({ offset, isLiteral });
      this.text += text;
    }
    return '';
  }

  originOf(offset: number): Origin | undefined {
    const piece = lastAtOrBefore(this.starts, offset);
    const source = this.sources[piece];
    return source && this.lines.originAt(source.offset + (source.isLiteral ? offset - (this.starts[piece] ?? 0) : 0));
  }
}

/** A helper's arguments end with an object that holds the named ones as `hash`. */
function callFrom(given: readonly unknown[], views: Views): Call {
  const [fun = null, ...args] = given.slice(0, -1).map((view) => views.valueOf(view) ?? null);
  if (typeof fun !== 'string') throw new BrineError(`salt takes the name of a function first, not ${repr(fun)}`);
  const options = given.at(-1);
  const named = typeof options === 'object' && options !== null && 'hash' in options ? options.hash : undefined;
  const kwargs = new Map(Object.entries(named ?? {}).map(([name, view]) => [name, views.valueOf(view) ?? null]));
  return { fun, args, kwargs };
}

/** Booleans and None print as Handlebars prints them. Lists and mappings print as JSON, which YAML reads back. */
function printed(value: Value): string {
  if (value === null) return '';
  if (typeof value === 'boolean') return String(value);
  if (isBytes(value)) return Buffer.from(value).toString();
  return isList(value) || isDict(value) ? dumpJson(value, { ensureAscii: false }) : str(value);
}
