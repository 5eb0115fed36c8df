import { isUtf8 } from 'node:buffer';
import { BrineError, dict, isBytes, isList, str, traverse, type Dict, type Value } from '@brine/core';
import type { PlanContext } from '@brine/functions';
import type { Content } from './content';
import { accumulatorVariable } from './accumulated';
import { encodeText } from './encoding';
import type { ManagedArguments } from './managed-parameters';
import { modeText } from './mode';
import type { Candidate, Source } from './source';
import { renderWithOthers, templateVariables } from './template';

/** The sources that a state names. A template often leaves an empty one where pillar has none. */
export function candidatesOf({ source }: ManagedArguments): Candidate[] {
  return source.filter(({ address }) => address !== '');
}

/** Whether the state says what the file is to hold. It may say so in only one way. */
export function givesContent(args: ManagedArguments): boolean {
  const { contents, contents_pillar, contents_grains, mode } = args;
  const inline = [contents, contents_pillar, contents_grains].filter((given) => given !== undefined && given !== null);
  const ways = inline.length + Math.min(candidatesOf(args).length, 1);
  if (ways > 1) throw new BrineError('only one of source, contents, contents_pillar and contents_grains can be given');
  if (mode === 'keep' && inline.length > 0) throw new BrineError('mode: keep needs a source to take the mode from');
  return ways === 1;
}

export async function contentOf(
  args: ManagedArguments,
  source: Source | undefined,
  context: PlanContext,
): Promise<Content> {
  const { template, name, others } = args;
  const { saltenv } = context;
  if (source && template) {
    const variables = variablesOf(args, context, source);
    const rendered = await renderWithOthers(source, { engine: template, variables, others }, context);
    return args.encoding ? encodeText(Buffer.from(rendered).toString(), args) : rendered;
  }
  if (source) return source;
  const value = inlineValue(args, context);
  if (isBytes(value) && !isUtf8(value)) {
    if (template) throw new BrineError('the contents are binary data, which cannot be a template');
    return value;
  }
  const text = inlineText(value, args);
  if (!template) return encodeText(text, args);
  const variables = variablesOf(args, context);
  return encodeText(await context.templates.renderText(template, { text, path: name, saltenv }, variables), args);
}

function variablesOf(args: ManagedArguments, context: PlanContext, source?: Source) {
  const { name, user = null, group = null } = args;
  const mode = typeof args.mode === 'number' ? modeText(args.mode) : null;
  const accumulator = accumulatorVariable(name, context);
  return templateVariables(args, dict({ name, source: source?.address ?? null, user, group, mode, accumulator }));
}

function inlineValue(args: ManagedArguments, { pillar, grains }: PlanContext): Value {
  const { contents, contents_pillar, contents_grains, contents_delimiter } = args;
  const lookUp = (data: Dict, what: string, keys: string[]): Value => {
    const values = keys.map((key) => {
      const value = traverse(data, key, contents_delimiter) ?? null;
      if (value === null) throw new BrineError(`the ${what} ${key} does not exist, or is None`);
      return value;
    });
    return values.length === 1 ? (values[0] ?? '') : values.map(textOf).join('\n');
  };
  if (contents_pillar) return lookUp(pillar, 'pillar key', contents_pillar);
  return contents_grains ? lookUp(grains, 'grain', contents_grains) : (contents ?? '');
}

function inlineText(value: Value, { allow_empty, contents_newline }: ManagedArguments): string {
  const parts = (isList(value) ? value : [value]).map(textOf).filter((part) => part !== '');
  const text = parts.map((part) => part.replace(/\r\n?/g, '\n').replace(/(?<!\n)$/, '\n')).join('');
  if (text === '' && !allow_empty) throw new BrineError('the contents are empty, and allow_empty is False');
  return contents_newline ? text : text.replace(/(?<!\n)\n+$/, '');
}

function textOf(value: Value): string {
  return isBytes(value) ? Buffer.from(value).toString() : str(value);
}
