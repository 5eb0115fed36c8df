import { BrineError, dict } from '@brine/core';
import { listOf, oneOrMore, optional, text } from '@brine/functions';
import type { Arguments, NeedsPlan, PlanContext, ValueType } from '@brine/functions';
import { needs } from '../plans';
import { missingLocalSources } from './awaited-source';
import { findSource, missingSource, readSourceText, type Candidate } from './source';
import { renderSource, templateParameters, templateVariables } from './template';

/** These sources are templates unless the state says otherwise. */
const engine: ValueType<string> = {
  label: 'jinja, handlebars or None',
  read: (value) => (value === null || value === false ? '' : text.read(value)),
};

/** How the states that put text into a file take that text from other files. */
export const textSourceParameters = {
  source: optional(text, 'A file that holds the text.', ''),
  source_hash: optional(text, 'The digest of an http(s) source, or the address of a file that lists it.'),
  template: optional(engine, 'The engine that renders each source.', 'jinja'),
  sources: optional(oneOrMore(text), 'Several files, all of which are used.', []),
  source_hashes: optional(listOf(text), 'Their digests, in the same order.', []),
  ...templateParameters,
};

type TextSources = Arguments<typeof textSourceParameters>;

function candidatesOf({ source, source_hash, sources, source_hashes }: TextSources): Candidate[] {
  if (source !== '' && sources.length > 0) throw new BrineError('only one of source and sources can be given');
  if (source !== '') return [{ address: source, hash: source_hash }];
  return sources.map((address, index) => ({ address, hash: source_hashes[index] }));
}

/** The plan while a source on this host is missing, which an earlier state may be about to make. */
export function awaitingSources(args: TextSources & { name: string }): NeedsPlan | undefined {
  const missing = missingLocalSources(candidatesOf(args).map(({ address }) => address));
  const pending = { comment: `File ${args.name} would be updated`, changes: dict({ diff: null }) };
  return missing.length > 0 ? needs(missing, pending) : undefined;
}

export async function textsOfSources(args: TextSources, context: PlanContext): Promise<string[]> {
  const options = { saltenv: context.saltenv, skip_verify: false, verify_ssl: true };
  const texts: string[] = [];
  for (const candidate of candidatesOf(args)) {
    const source = await findSource([candidate], options, context);
    if (!source) throw missingSource([candidate], context.saltenv);
    const rendered = args.template && (await renderSource(source, args.template, templateVariables(args), context));
    texts.push(rendered ? Buffer.from(rendered).toString() : await readSourceText(source));
  }
  return texts;
}
