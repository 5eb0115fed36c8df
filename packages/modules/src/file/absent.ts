import { rm } from 'node:fs/promises';
import { BrineError, describeError, dict } from '@brine/core';
import { alreadyRight, cannot, defineState, required, text, type Plan } from '@brine/functions';
import type { AnyContext } from '../host/context';
import { absolutePath } from '../host/paths';
import { deniedEntry, unlessDenied } from './access';
import { entryAhead, removalOf } from './ahead';

export const absent = defineState({
  name: 'file.absent',
  summary: 'Removes a file, a link, or a folder with all that is in it.',
  parameters: { name: required(text, 'The path to remove. A link is removed, not what it leads to.') },
  plan: ({ name }, context) => planRemoval(name, context),
});

export async function planRemoval(name: string, context: AnyContext): Promise<Plan> {
  const path = await absolutePath(name);
  if (path === '/') return cannot('The root folder cannot be removed');
  const present = context.foresight?.isRemoved(path) ? undefined : entryAhead(path, context);
  if (!present) return alreadyRight(`File ${name} is not present`);
  const kind = present.isDirectory() ? 'directory' : 'file';
  const changes = dict({ removed: name });
  return {
    kind: 'change',
    ...unlessDenied(deniedEntry(path), { comment: `The ${kind} ${name} would be removed`, changes }),
    alters: [removalOf({ path })],
    async apply() {
      await rm(path, { recursive: true, force: true }).catch((cause: unknown) => {
        throw new BrineError(`${name} cannot be removed: ${describeError(cause)}`, { cause });
      });
      return { result: true, comment: `Removed ${kind} ${name}`, changes };
    },
  };
}
