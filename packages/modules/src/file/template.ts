import { deepCopy, dict, merged, str, type Dict, type Kwargs } from '@brine/core';
import { mapping, optional, otherNamed, type Arguments, type HostContext, type PlanContext } from '@brine/functions';
import { readSourceText, type Source } from './source';

export const templateParameters = {
  defaults: optional(mapping, 'Variables for the template.'),
  context: optional(mapping, 'Variables for the template, which win over defaults.'),
};

export const otherVariables = otherNamed('More variables for a source that is a template.');

/** A template's own variables. They are copies, since a template may change them in place. */
export function templateVariables({ defaults, context }: Arguments<typeof templateParameters>, own?: Dict): Kwargs {
  const variables = [...(own ?? []), ...merged(defaults ?? dict(), context ?? dict())];
  return new Map(variables.map(([name, value]) => [str(name), value]));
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
  if (others.size === 0) return renderSource(source, engine, variables, context);
  const text = await readSourceText(source);
  for (const key of others.keys())
    if (!text.includes(str(key))) context.passOver(key, `it is only a variable, which ${source.path} does not mention`);
  const more = [...deepCopy(others)].map(([name, value]) => [str(name), value] as const);
  return renderSource(source, engine, new Map([...more, ...variables]), context);
}
