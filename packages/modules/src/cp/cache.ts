import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { compareText, dict, type Value } from '@brine/core';
import { defineQuery, either, flag, listOf, oneOrMore, optional, required, text } from '@brine/functions';
import type { HostContext, HostFunction } from '@brine/functions';
import { cacheFolder, cachePath, cacheSource } from '../file/cache';
import { modeText } from '../file/mode';
import { pathFilter } from '../file/path-filter';
import { addressIn, findServedFolder, type Selection } from '../file/served-folder';
import { localSourcePath } from '../file/source';
import { fileAt, targetAt } from '../host/paths';
import { makeFolder } from './deliver';
import { folderAddress, locate, path, requireSource, saltenv, source_hash } from './address';

const REGULAR_FILE = 0o100000;

type Address = Parameters<typeof locate>[0];

async function cacheFile(address: Address, context: HostContext): Promise<Value> {
  const source = await locate(address, context);
  return source ? cacheSource(source, context) : false;
}

async function cacheDir(args: Address & Selection, context: HostContext): Promise<string[]> {
  const folder = await findServedFolder(args.path, args.saltenv ?? context.saltenv, context);
  if (!folder) return [];
  // Unlike those of file.recurse, these patterns are tried on the whole path within the environment.
  const isWanted = pathFilter(args);
  const paths: string[] = [];
  for (const file of folder.files.filter((each) => isWanted(join(folder.path, each)))) {
    const source = await requireSource({ path: addressIn(folder, file), saltenv: folder.saltenv }, context);
    paths.push(await cacheSource(source, context));
  }
  for (const directory of args.include_empty ? folder.directories : []) {
    const copy = join(cacheFolder(folder.saltenv, context), folder.path, directory);
    await makeFolder(copy, { ...context, umask: 0o077 });
    if (readdirSync(copy).length === 0) paths.push(copy);
  }
  return paths;
}

function cachePathOf(args: Address, context: HostContext): string {
  return cachePath(args.path, args.saltenv ?? context.saltenv, context) ?? localSourcePath(args.path) ?? '';
}

export const cpCacheFunctions: readonly HostFunction[] = [
  defineQuery({
    name: 'cp.cache_file',
    summary: "Brings a file into the minion's cache, and returns its path, or False when there is no such file.",
    parameters: { path, saltenv, source_hash, verify_ssl: optional(flag, 'Whether to check certificates.', true) },
    refuses: ['use_etag'],
    run: cacheFile,
  }),
  defineQuery({
    name: 'cp.cache_files',
    summary: 'Does what cp.cache_file does for each of several files.',
    parameters: { paths: required(either(text, listOf(text)), 'The addresses, as a list or with commas.'), saltenv },
    async run({ paths, ...args }, context) {
      const cached: Value[] = [];
      for (const each of typeof paths === 'string' ? paths.split(',') : paths)
        cached.push(await cacheFile({ ...args, path: each }, context));
      return cached;
    },
  }),
  defineQuery({
    name: 'cp.cache_dir',
    summary: "Brings a folder of the file roots into the minion's cache, and returns the paths of its files.",
    parameters: {
      path: folderAddress,
      saltenv,
      include_empty: optional(flag, 'Whether empty folders come too.', false),
      include_pat: optional(oneOrMore(text), 'The files to bring: globs, or regexes after E@.', []),
      exclude_pat: optional(oneOrMore(text), 'The files to leave out.', []),
    },
    run: cacheDir,
  }),
  defineQuery({
    name: 'cp.cache_master',
    summary: "Brings all the files of an environment into the minion's cache, and returns their paths.",
    parameters: { saltenv },
    run: (args, context) => cacheDir({ ...args, path: 'salt://', include_pat: [], exclude_pat: [] }, context),
  }),
  defineQuery({
    name: 'cp.cache_dest',
    summary: 'Returns the path that cp.cache_file would give a file.',
    parameters: { url: path, saltenv },
    run: (args, context) => cachePathOf({ ...args, path: args.url }, context),
  }),
  defineQuery({
    name: 'cp.is_cached',
    summary: 'Returns the path that cp.cache_file gave a file, or nothing if it is not there.',
    parameters: { path, saltenv },
    run: (args, context) => [cachePathOf(args, context)].find(fileAt) ?? '',
  }),
  defineQuery({
    name: 'cp.list_minion',
    summary: 'Lists the files of an environment that cp.cache_file and its kin have brought.',
    parameters: { saltenv },
    run(args, context) {
      const folder = cacheFolder(args.saltenv ?? context.saltenv, context);
      const names = targetAt(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
      return names
        .map((name) => join(folder, name))
        .filter(fileAt)
        .sort(compareText);
    },
  }),
  defineQuery({
    name: 'cp.hash_file',
    summary: 'Returns the SHA-256 of a file as hsum and hash_type, or nothing when there is no such file.',
    parameters: { path, saltenv },
    async run(args, context) {
      const digest = (await locate(args, context))?.digest;
      return digest ? dict({ hsum: digest.hex, hash_type: digest.type }) : '';
    },
  }),
  defineQuery({
    name: 'cp.stat_file',
    summary: 'Returns the mode of a file, or None when there is no such file.',
    parameters: { path, saltenv, octal: optional(flag, 'Whether to give octal digits, or the number of stat.', true) },
    async run(args, context) {
      const mode = (await locate(args, context))?.mode;
      if (mode === undefined) return null;
      return args.octal ? modeText(mode) : REGULAR_FILE | mode;
    },
  }),
];
