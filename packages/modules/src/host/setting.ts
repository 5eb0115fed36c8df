import { str } from '@brine/core';
import type { HostContext } from '@brine/functions';

/** A module's setting, which as in Salt may also be a grain or in pillar. */
export async function settingOf(name: string, { functions }: HostContext): Promise<string> {
  return str(await functions.call({ fun: 'config.option', args: [name], kwargs: new Map() }));
}
