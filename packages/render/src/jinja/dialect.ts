import { BrineError, isTruthy, repr, str, type Dict, type Logger, type Value } from '@brine/core';
import { Environment, type EnvironmentOptions, type Template } from '@brine/jinja';
import { BoundedCache } from '../bounded-cache';
import type { RenderScope } from '../contract';
import { TEMPLATE_CACHE } from '../limits';
import { saltFilters, saltTests } from './filters';
import { saltTags } from './tags';

/** Salt's Jinja under one choice of options. */
export interface Dialect {
  readonly environment: Environment<RenderScope>;
  parse(text: string, file: string): Template;
}

const DIALECT_CACHE = { entries: 16, characters: 100_000 } as const;

/** The dialects in use, and the parsed templates of them all. */
export class Dialects {
  private readonly dialects = new BoundedCache<Dialect>(DIALECT_CACHE);
  private readonly templates = new BoundedCache<Template>(TEMPLATE_CACHE);

  /** `jinjaEnv` is the value of `jinja_env` or `jinja_sls_env`. */
  choose(jinjaEnv: Dict, allowUndefined: boolean, log: Logger): Dialect {
    const options = { allowUndefined, ...syntaxOptions(jinjaEnv, log) };
    const key = JSON.stringify(options);
    return this.dialects.obtain(key, () => {
      const environment = new Environment<RenderScope>({
        ...options,
        filters: saltFilters(),
        tests: saltTests(),
        tags: saltTags(),
      });
      return {
        environment,
        parse: (text, file) => this.templates.obtain(`${key}\0${file}\0${text}`, () => environment.parse(text, file)),
      };
    });
  }
}

function syntaxOptions(jinjaEnv: Dict, log: Logger): EnvironmentOptions<RenderScope> {
  const unread = new Map([...jinjaEnv].map(([name, value]) => [str(name).toLowerCase(), value]));
  const take = (name: string): Value => {
    const value = unread.get(name) ?? null;
    unread.delete(name);
    return value;
  };
  const flag = (name: string): true | undefined => isTruthy(take(name)) || undefined;
  const text = (name: string): string | undefined => {
    const value = take(name);
    if (value === null || typeof value === 'string') return value ?? undefined;
    throw new BrineError(`the Jinja option ${name} must be text, not ${repr(value)}`);
  };
  const options = {
    blockStartString: text('block_start_string'),
    blockEndString: text('block_end_string'),
    variableStartString: text('variable_start_string'),
    variableEndString: text('variable_end_string'),
    commentStartString: text('comment_start_string'),
    commentEndString: text('comment_end_string'),
    lineStatementPrefix: text('line_statement_prefix'),
    lineCommentPrefix: text('line_comment_prefix'),
    newlineSequence: text('newline_sequence'),
    trimBlocks: flag('trim_blocks'),
    lstripBlocks: flag('lstrip_blocks'),
    keepTrailingNewline: flag('keep_trailing_newline'),
  };
  for (const name of unread.keys()) log.warn(`The Jinja option ${repr(name)} is not known, and has no effect`);
  return options;
}
