import { utimesSync } from 'node:fs';
import { dict } from '@brine/core';
import { defineHost, defineState, flag, number, optional, type Arguments } from '@brine/functions';
import type { HostContext, Plan } from '@brine/functions';
import { absolutePath, entryAt, followLinks } from '../host/paths';
import { createFile } from '../host/replace-file';
import { deniedCorrection, unlessDenied } from './access';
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

async function planTouch(args: Arguments<typeof parameters>, { umask }: HostContext): Promise<Plan> {
  const { name, atime, mtime, makedirs } = args;
  const path = followLinks(await absolutePath(name));
  const present = entryAt(path);
  const timeAt = (seconds: number | undefined): Date => (seconds === undefined ? new Date() : new Date(seconds * 1000));
  const setTimes = (): void => utimesSync(path, timeAt(atime), timeAt(mtime));
  if (!present) {
    return planEntry({
      path,
      isFolder: false,
      makedirs,
      wanted: { umask },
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
