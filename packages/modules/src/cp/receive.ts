import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { BrineError, describeError, type Dict } from '@brine/core';
import { defineHost, flag, optional, required, Returned, text } from '@brine/functions';
import type { Arguments, HostContext, HostFunction } from '@brine/functions';
import { absolutePath, targetAt } from '../host/paths';
import { requireSource } from './address';
import { deliver, destinationFor, makeFolder } from './deliver';

const parameters = {
  saltenv: required(text, 'The name under which the master passes the files on.'),
  dest: required(text, 'The folder to write in, or for one file its path.'),
  exact: optional(flag, 'Whether to make missing folders, and give a file that exists the mode of its source.', false),
};

async function receiveFile(
  file: string,
  destination: string,
  { saltenv, exact }: Arguments<typeof parameters>,
  context: HostContext,
): Promise<void> {
  const source = await requireSource({ path: `salt://${file}?saltenv=${saltenv}`, saltenv }, context);
  const copyOf = await source.fetch();
  try {
    const mode = exact || !targetAt(destination) ? source.mode : undefined;
    await deliver(source, destination, { makedirs: exact, mode }, context);
  } finally {
    // No run will ask for it again, and it may be large or secret.
    if (copyOf.startsWith(join(context.cacheDir, 'brine', '/'))) await rm(copyOf, { force: true });
  }
}

export const cpReceiveFunctions: readonly HostFunction[] = [
  defineHost({
    name: 'cp.receive',
    summary: 'Writes the files that salt-cp offers, and returns for each path True or why it failed.',
    parameters,
    async run(args, context) {
      const { files, directories } = await context.files.list(args.saltenv);
      if (files.length + directories.length === 0)
        throw new BrineError('no files are on offer: salt-cp has ended, or this minion has file_client: local');
      const folder = await absolutePath(args.dest);
      const isOneFile = files.length === 1 && directories.length === 0;
      const results: Dict = new Map();
      const settle = async (path: string, work: Promise<void>): Promise<void> => {
        results.set(path, await work.then(() => true, describeError));
      };
      for (const directory of directories)
        await settle(join(folder, directory), makeFolder(join(folder, directory), context));
      for (const file of files) {
        const destination = isOneFile ? await destinationFor(file, args.dest) : join(folder, file);
        await settle(destination, receiveFile(file, destination, args, context));
      }
      return new Returned(results, [...results.values()].every((result) => result === true) ? 0 : 1);
    },
  }),
];
