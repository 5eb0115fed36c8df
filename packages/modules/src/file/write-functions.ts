import { appendFile, truncate, writeFile } from 'node:fs/promises';
import { BrineError, isList, str, type Value } from '@brine/core';
import { anything, defineHost, integer, optional, required, rest } from '@brine/functions';
import type { HostContext, HostFunction } from '@brine/functions';
import { absolutePath, followLinks, targetAt } from '../host/paths';
import { readBounded } from '../host/read';
import { replaceFile } from '../host/replace-file';
import { applyNow, planEdit } from './edit';
import { filePath } from './editing';
import { joinLines } from './text-file';

type Writer = (path: string, text: string, context: HostContext) => Promise<unknown>;

function defineWriter(name: string, summary: string, verb: string, write: Writer): HostFunction {
  return defineHost({
    name,
    summary,
    parameters: {
      path: filePath,
      lines: rest(anything, 'The lines.'),
      args: optional(anything, 'A line or a list of them, for those that hold an equals sign.', null),
    },
    async run({ path, lines: positional, args }, context) {
      const given: Value[] = args === null ? positional : isList(args) ? [...args] : [args];
      await write(await absolutePath(path), joinLines(given.map(str)), context);
      return `${verb} ${given.length} lines to "${path}"`;
    },
  });
}

/** A device or a setting of the kernel is written to, and cannot be replaced. */
function isSpecial(path: string): boolean {
  return /^\/(proc|sys)\//.test(followLinks(path)) || targetAt(path)?.isFile() === false;
}

/** In place, since another program may hold a log open, and without reading all of it. */
async function appendTo(path: string, lines: string): Promise<void> {
  const stats = targetAt(path);
  if (!stats) throw new BrineError(`File not found: ${path}`);
  const last = { start: Math.max(stats.size - 2, 0), end: stats.size };
  const ending = stats.size === 0 || isSpecial(path) ? '\n' : (await readBounded(path, last)).toString();
  if (ending === '\r\n') await appendFile(path, lines.replace(/\r?\n/g, ending));
  else await appendFile(path, ending.endsWith('\n') ? lines : `\n${lines}`);
}

export const fileWriteFunctions: readonly HostFunction[] = [
  defineWriter('file.write', 'Replaces all of a file with lines.', 'Wrote', (path, lines, { umask }) =>
    isSpecial(path) ? writeFile(path, lines) : replaceFile(followLinks(path), Buffer.from(lines), { umask }),
  ),
  defineWriter('file.append', 'Adds lines at the end of a file that exists.', 'Wrote', appendTo),
  defineWriter('file.prepend', 'Adds lines at the start of a file.', 'Prepended', async (path, lines, context) =>
    applyNow(await planEdit({ path, ifMissing: 'create' }, context, (file) => ({ text: lines + file.text })), context),
  ),
  defineHost({
    name: 'file.truncate',
    summary: 'Cuts a file to a length, or fills it up with zeros.',
    parameters: { path: filePath, length: required(integer, 'The length in bytes.') },
    async run({ path, length }) {
      if (length < 0) throw new BrineError('the length cannot be negative');
      await truncate(await absolutePath(path), length);
      return null;
    },
  }),
];
