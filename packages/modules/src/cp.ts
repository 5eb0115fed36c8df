import { basename, join } from 'node:path';
import { BrineError, parseSaltUrl, str } from '@brine/core';
import { decodeText } from '@brine/formats';
import { anything, defineHost, defineQuery, flag, optional, otherNamed, required, text } from '@brine/functions';
import type { HostContext, HostFunction } from '@brine/functions';
import { dataOf, type Content } from './file/content';
import { findParents, withFolders } from './file/folders';
import { findSource, missingSource, type Source } from './file/source';
import { renderSource } from './file/template';
import { hashOf } from './host/hash';
import { absolutePath, followLinks, targetAt } from './host/paths';
import { readBounded } from './host/read';
import { replaceFile } from './host/replace-file';

const path = required(text, 'The address of the file: salt://, http(s)://, or a path on the minion.');
const dest = required(text, 'The path to write, or the folder to write in.');
const saltenv = optional(text, 'The environment of a salt:// address that names none.');
const makedirs = optional(flag, 'Whether to make missing folders.', false);
const source_hash = optional(text, 'The digest that the file must have.');

interface Address {
  readonly path: string;
  readonly saltenv: string | undefined;
  readonly source_hash?: string | undefined;
  readonly verify_ssl?: boolean;
}

function locate(args: Address, context: HostContext): Promise<Source | undefined> {
  const { source_hash: hash, verify_ssl = true } = args;
  const options = { saltenv: args.saltenv ?? context.saltenv, verify_ssl, skip_verify: !hash };
  return findSource([{ address: args.path, hash }], options, context);
}

async function deliver(
  content: Content,
  args: { path: string; dest: string; makedirs: boolean },
  { umask }: HostContext,
): Promise<string> {
  const given = await absolutePath(args.dest);
  const isFolder = args.dest.endsWith('/') || targetAt(given)?.isDirectory();
  const destination = isFolder ? join(given, basename(parseSaltUrl(args.path)?.path ?? args.path)) : given;
  const target = followLinks(destination);
  if (targetAt(target)?.isFile() === false) throw new BrineError(`${destination} is not a regular file`);
  const { toMake, missing } = findParents(target, args.makedirs);
  if (missing[0]) throw new BrineError(`the folder ${missing[0].name} does not exist`);
  const data = await dataOf(content);
  await withFolders(toMake, { umask }, () => replaceFile(target, data, { umask }));
  return destination;
}

export const cpFunctions: readonly HostFunction[] = [
  defineQuery({
    name: 'cp.cache_file',
    summary: 'Returns a path on the minion from which a file can be read, or False when there is no such file.',
    parameters: { path, saltenv, source_hash, verify_ssl: optional(flag, 'Whether to check certificates.', true) },
    refuses: ['use_etag'],
    run: async (args, context) => (await (await locate(args, context))?.fetch()) ?? false,
  }),
  defineHost({
    name: 'cp.get_file',
    summary: 'Copies a file to the minion, and returns its path, or nothing when there is no such file.',
    parameters: {
      path,
      dest,
      saltenv,
      makedirs,
      template: optional(text, 'The engine that renders path and dest first.'),
      gzip: optional(anything, 'Has no effect on the file.'),
    },
    async run(args, context) {
      const { template, saltenv: environment = context.saltenv } = args;
      const render = async (name: string): Promise<string> =>
        template ? context.templates.renderText(template, { text: name, path: '<path>', saltenv: environment }) : name;
      const named = { ...args, path: await render(args.path), dest: await render(args.dest) };
      const source = await locate(named, context);
      return source ? deliver(source, named, context) : '';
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
      if (args.dest !== '') return deliver(rendered, args, context);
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
      const source = await locate(args, context);
      if (!source) throw missingSource([{ address: args.path }], args.saltenv ?? context.saltenv);
      if (args.dest === null) return decodeText(await readBounded(await source.fetch()), source.path);
      return args.dest === '' ? source.fetch() : deliver(source, { ...args, dest: str(args.dest) }, context);
    },
  }),
];
