import { basename, join } from 'node:path';
import { str } from '@brine/core';
import { decodeText } from '@brine/formats';
import { anything, defineHost, flag, optional, otherNamed, required, text } from '@brine/functions';
import type { HostContext, HostFunction } from '@brine/functions';
import { cacheSource } from '../file/cache';
import type { Content } from '../file/content';
import { fileNameOf } from '../file/download';
import { findParents, withFolders } from '../file/folders';
import { addressIn, findServedFolder } from '../file/served-folder';
import { renderSource } from '../file/template';
import { hashOf } from '../host/hash';
import { absolutePath } from '../host/paths';
import { readBounded } from '../host/read';
import { replaceFile } from '../host/replace-file';
import { folderAddress, locate, path, requireSource, saltenv, source_hash } from './address';
import { deliver, destinationFor, makeFolder } from './deliver';

const dest = required(text, 'The path to write, or the folder to write in.');
const makedirs = optional(flag, 'Whether to make missing folders.', false);
const template = optional(text, 'The engine that renders path and dest first.');
const gzip = optional(anything, 'Has no effect on the files.');

interface Ends {
  readonly path: string;
  readonly dest: string;
  readonly template: string | undefined;
  readonly saltenv: string | undefined;
}

async function withRenderedEnds<Args extends Ends>(args: Args, context: HostContext): Promise<Args> {
  const { template: engine, saltenv: environment = context.saltenv } = args;
  if (!engine) return args;
  const render = async (name: string): Promise<string> =>
    context.templates.renderText(engine, { text: name, path: '<path>', saltenv: environment });
  return { ...args, path: await render(args.path), dest: await render(args.dest) };
}

async function deliverTo(
  content: Content,
  args: { path: string; dest: string; makedirs: boolean },
  context: HostContext,
): Promise<string> {
  const destination = await destinationFor(fileNameOf(args.path), args.dest);
  await deliver(content, destination, args, context);
  return destination;
}

export const cpGetFunctions: readonly HostFunction[] = [
  defineHost({
    name: 'cp.get_file',
    summary: 'Copies a file to the minion, and returns its path, or nothing when there is no such file.',
    parameters: { path, dest, saltenv, makedirs, template, gzip },
    async run(args, context) {
      const named = await withRenderedEnds(args, context);
      const source = await locate(named, context);
      return source ? deliverTo(source, named, context) : '';
    },
  }),
  defineHost({
    name: 'cp.get_dir',
    summary: 'Copies a folder of the file roots into a folder on the minion, and returns the paths that it wrote.',
    parameters: {
      path: folderAddress,
      dest: required(text, 'The folder in which the copy goes.'),
      saltenv,
      template,
      gzip,
    },
    async run(args, context) {
      const named = await withRenderedEnds(args, context);
      const folder = await findServedFolder(named.path, args.saltenv ?? context.saltenv, context);
      if (!folder) return [];
      const root = join(await absolutePath(named.dest), basename(folder.path));
      for (const each of ['', ...folder.directories]) await makeFolder(join(root, each), context);
      for (const file of folder.files) {
        const source = await requireSource({ path: addressIn(folder, file), saltenv: folder.saltenv }, context);
        await deliver(source, join(root, file), { makedirs: false }, context);
      }
      return folder.files.map((file) => join(root, file));
    },
  }),
  defineHost({
    name: 'cp.get_template',
    summary: 'Renders a file onto the minion, and returns its path, or nothing when there is no such file.',
    parameters: {
      path,
      dest: required(text, "The path to write. If it is empty, the file goes in the minion's cache."),
      template: optional(text, 'The engine.', 'jinja'),
      saltenv,
      makedirs,
      variables: otherNamed('Variables for the template.'),
    },
    async run(args, context) {
      const source = await locate(args, context);
      if (!source) return '';
      const variables = new Map([...args.variables].map(([name, value]) => [str(name), value]));
      const rendered = await renderSource(source, args.template, variables, context);
      if (args.dest !== '') return deliverTo(rendered, args, context);
      const cached = join(context.cacheDir, 'brine-rendered', hashOf(`${source.saltenv}:${args.path}`, 'sha256'));
      await withFolders(findParents(cached, true).toMake, {}, () => replaceFile(cached, rendered, { mode: 0o600 }));
      return cached;
    },
  }),
  defineHost({
    name: 'cp.get_url',
    summary: 'Fetches a file, and returns its path on the minion or its contents.',
    parameters: {
      path,
      dest: optional(anything, "The path to write. Empty means the minion's cache, and None returns the contents.", ''),
      saltenv,
      makedirs,
      source_hash,
    },
    async run(args, context) {
      const source = await requireSource(args, context);
      if (args.dest === null) return decodeText(await readBounded(await source.fetch()), source.path);
      return args.dest === ''
        ? cacheSource(source, context)
        : deliverTo(source, { ...args, dest: str(args.dest) }, context);
    },
  }),
];
