import { dict, merged, str, type Dict, type Kwargs } from '@brine/core';
import { mapping, optional, type Arguments, type HostContext } from '@brine/functions';
import { readSourceText, type Source } from './source';

export const templateParameters = {
  defaults: optional(mapping, 'Variables for the template.'),
  context: optional(mapping, 'Variables for the template, which win over defaults.'),
};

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
