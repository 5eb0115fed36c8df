import { deepCopy, dict, merged, str, type Dict, type Kwargs, type Value } from '@brine/core';
import { mapping, optional, otherNamed, type Arguments, type HostContext, type PlanContext } from '@brine/functions';
import { readSourceText, type Source } from './source';

export const templateParameters = {
  defaults: optional(mapping, 'Variables for the template.'),
  context: optional(mapping, 'Variables for the template, which win over defaults.'),
};

export const otherVariables = otherNamed('More variables for a source that is a template.');

/** A template's own variables. They are copies, since a template may change them in place. */
export function templateVariables({ defaults, context }: Arguments<typeof templateParameters>, own?: Dict): Kwargs {
  const variables = new Map<string, Value>();
  const add = (value: Value, name: Value) => variables.set(str(name), value);
  own?.forEach(add);
  merged(defaults ?? dict(), context ?? dict()).forEach(add);
  return variables;
}

export async function renderSource(
  source: Source,
  engine: string,
  variables: Kwargs,
  { templates }: HostContext,
): Promise<Uint8Array> {
  const { path, saltenv } = source;
  return Buffer.from(
    await templates.renderText(engine, { text: await readSourceText(source), path, saltenv }, variables),
  );
}

/** As in Salt, the arguments that a state does not know are variables too. One that goes unused may be a slip. */
export async function renderWithOthers(
  source: Source,
  { engine, variables, others }: { engine: string; variables: Kwargs; others: Dict },
  context: PlanContext,
): Promise<Uint8Array> {
  const { path, saltenv } = source;
  const text = await context.observations.of(TemplateTexts).of(source);
  const all = new Map(variables);
  for (const [key, value] of deepCopy(others)) {
    const name = str(key);
    if (!all.has(name)) all.set(name, value);
    if (!text.includes(name)) context.passOver(key, `it is only a variable, which ${path} does not mention`);
  }
  return Buffer.from(await context.templates.renderText(engine, { text, path, saltenv }, all));
}

const MOST_TEXTS_KEPT = 32;

/** Templates by their digest, since a loop in a tree gives one to many states. */
class TemplateTexts {
  readonly #texts = new Map<string, string>();

  async of(source: Source): Promise<string> {
    const kept = this.#texts.get(source.digest.hex);
    if (kept !== undefined) return kept;
    const text = await readSourceText(source);
    if (this.#texts.size === MOST_TEXTS_KEPT) this.#texts.clear();
    this.#texts.set(source.digest.hex, text);
    return text;
  }
}
