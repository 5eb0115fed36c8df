import { readdirSync, rmSync, statSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { BrineError, dict } from '@brine/core';
import { defineHost, defineQuery, integer, optional, required, text } from '@brine/functions';
import type { HostContext, HostFunction } from '@brine/functions';
import { absolutePath, fileAt, followLinks, targetAt } from '../host/paths';
import { createFile, replaceFile } from '../host/replace-file';

const PRIVATE = { mode: 0o600 };

const path = required(text, 'The path of the file.');
const backupParameters = { path, backup_id: required(integer, 'The number that file.list_backups gives the copy.') };

/** Keeps a private copy of a file in the minion's cache, under its own path and the time. */
export async function backUp(file: string, context: HostContext): Promise<void> {
  const copy = prefixOfCopies(file, context) + new Date().toISOString();
  await mkdir(dirname(copy), { recursive: true, mode: 0o700 });
  await createFile(copy, { copyOf: file }, PRIVATE);
}

function prefixOfCopies(file: string, { cacheDir }: HostContext): string {
  return `${join(cacheDir, 'brine-file-backup', file)}_`;
}

/** The file that a path leads to, and its copies with the newest first. */
async function findBackups(written: string, context: HostContext) {
  const file = followLinks(await absolutePath(written));
  const prefix = prefixOfCopies(file, context);
  const folder = dirname(prefix);
  const copies = (targetAt(folder) ? readdirSync(folder) : [])
    .map((name) => join(folder, name))
    .map((location) => ({ location, time: location.slice(prefix.length) }))
    .filter(({ location, time }) => location.startsWith(prefix) && /^[\d-]+T[\d:.]+Z$/.test(time));
  return { file, copies: copies.sort((one, other) => (one.time < other.time ? 1 : -1)) };
}

async function findBackup(written: string, number: number, context: HostContext) {
  const { file, copies } = await findBackups(written, context);
  const copy = copies[number]?.location;
  if (copy === undefined) throw new BrineError(`backup_id '${number}' does not exist for ${written}`);
  return { file, copy };
}

export const backupFunctions: readonly HostFunction[] = [
  defineQuery({
    name: 'file.list_backups',
    aliases: ['file.list_backup'],
    summary: 'Lists the copies of a file that backup: minion has kept, numbered from the newest.',
    parameters: { path, limit: optional(integer, 'The most to list.') },
    async run(args, context) {
      const { copies } = await findBackups(args.path, context);
      const described = copies.slice(0, args.limit).map(({ location, time }) => {
        return dict({ 'Backup Time': time, Location: location, Size: statSync(location).size });
      });
      return new Map(described.entries());
    },
  }),
  defineHost({
    name: 'file.restore_backup',
    summary: 'Puts a copy back. What the file held becomes the newest copy.',
    parameters: backupParameters,
    async run(args, context) {
      const { file, copy } = await findBackup(args.path, args.backup_id, context);
      const present = fileAt(file);
      if (present) await backUp(file, context);
      await replaceFile(file, { copyOf: copy }, present ? {} : PRIVATE);
      return dict({ result: true, comment: `Successfully restored ${copy} to ${args.path}` });
    },
  }),
  defineHost({
    name: 'file.delete_backup',
    aliases: ['file.remove_backup'],
    summary: 'Removes one copy of a file.',
    parameters: backupParameters,
    async run(args, context) {
      const { copy } = await findBackup(args.path, args.backup_id, context);
      rmSync(copy);
      return dict({ result: true, comment: `Successfully removed ${copy}` });
    },
  }),
];
