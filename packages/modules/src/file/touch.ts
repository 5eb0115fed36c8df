import { utimesSync } from 'node:fs';
import { dict } from '@brine/core';
import { defineHost, defineState, flag, number, optional, type Arguments } from '@brine/functions';
import type { Plan } from '@brine/functions';
import type { AnyContext } from '../host/context';
import { absolutePath } from '../host/paths';
import { createFile } from '../host/replace-file';
import { deniedCorrection, unlessDenied } from './access';
import { entryAhead, followLinksAhead } from './ahead';
import { applyNow } from './edit';
import { filePath } from './editing';
import { planEntry } from './entry-plan';

const parameters = {
  name: filePath,
  atime: optional(number, 'The time of access, in seconds since 1970. By default it is now.'),
  mtime: optional(number, 'The time of change, in seconds since 1970. By default it is now.'),
  makedirs: optional(flag, 'Whether to make missing folders.', false),
};

const summary = 'Sets the times of a file or folder, and creates an empty file if there is none.';

export const touch = defineState({ name: 'file.touch', summary, parameters, alwaysActs: true, plan: planTouch });

export const touchFunction = defineHost({
  name: 'file.touch',
  summary,
  parameters,
  run: async (args, context) => (await applyNow(await planTouch(args, context), context)).result,
});

async function planTouch(args: Arguments<typeof parameters>, context: AnyContext): Promise<Plan> {
  const { umask } = context;
  const { name, atime, mtime, makedirs } = args;
  const path = followLinksAhead(await absolutePath(name), context);
  const present = entryAhead(path, context);
  const timeAt = (seconds: number | undefined): Date => (seconds === undefined ? new Date() : new Date(seconds * 1000));
  const setTimes = (): void => utimesSync(path, timeAt(atime), timeAt(mtime));
  if (!present) {
    return planEntry({
      path,
      isFolder: false,
      makedirs,
      wanted: { umask },
      alters: [{ path, becomes: new Uint8Array() }],
      changes: dict({ new: name }),
      pending: `File ${name} would be created`,
      done: `Created empty file ${name}`,
      make: () => createFile(path, new Uint8Array(), { umask }).then(setTimes),
    });
  }
  const changes = dict({ touched: name });
  return {
    kind: 'change',
    ...unlessDenied(deniedCorrection(path, present, {}), { comment: `The times of ${name} would be set`, changes }),
    apply() {
      setTimes();
      return { result: true, comment: `Updated times on ${name}`, changes };
    },
  };
}
