import { readdirSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { BrineError, compareText, compileGlob, dict, isGlob } from '@brine/core';
import { defineHost, defineQuery, either, flag, integer, listOf, optional, required, text } from '@brine/functions';
import type { HostContext, HostFunction } from '@brine/functions';
import { splitWords } from '../cmd/words';
import { requireSource, saltenv, source_hash } from '../cp/address';
import { makeFolder } from '../cp/deliver';
import { act, type ActOptions } from '../host/act';
import { absolutePath, targetAt } from '../host/paths';
import { readItems, type Item } from './contents';
import { openArchive } from './open';
import { archive_format, extract_perms, trim_output, trimmed } from './parameters';
import { survey, topLevel } from './survey';
import { unpack } from './unpack';

const commaSeparated = either(text, listOf(text));
const cwd = optional(text, 'The folder that relative paths start from.');
const runas = optional(text, 'The user to run as.');

function itemsOf(written: string | string[] | undefined): string[] {
  return typeof written === 'string' ? written.split(',').map((item) => item.trim()) : (written ?? []);
}

/** The sources as operands, with a glob in the last part of any expanded. */
function operandsOf(sources: string | string[] | undefined, folder: string | undefined): string[] {
  const paths = itemsOf(sources).flatMap((source) => {
    const parent = resolve(folder ?? '/', dirname(source));
    if (!isGlob(basename(source)) || !(folder ?? isAbsolute(source)) || !targetAt(parent)) return [source];
    const matches = readdirSync(parent).filter(compileGlob(basename(source)));
    const shown = matches.filter((name) => !name.startsWith('.') || basename(source).startsWith('.'));
    return shown.length > 0 ? shown.sort().map((name) => join(dirname(source), name)) : [source];
  });
  return paths.map(operand);
}

/** tar takes a name with a colon for a remote host's, and zip a leading `@` or `-` for an option. */
function operand(path: string): string {
  return /^([-@]|[^/]*:)/.test(path) ? `./${path}` : path;
}

async function linesOf(program: string, args: string[], context: HostContext, options: ActOptions): Promise<string[]> {
  const { stdout, stderr } = await act(program, args, context, options);
  return `${stderr}${stdout}`.split('\n').filter((line) => line !== '');
}

function namesOf(items: readonly Pick<Item, 'path' | 'kind'>[], only?: Item['kind']): string[] {
  const chosen = items.filter(({ kind }) => kind === (only ?? kind));
  return chosen.map(({ path, kind }) => (kind === 'directory' ? `${path}/` : path)).sort(compareText);
}

function defineCompressor(program: 'gzip' | 'gunzip', argument: string, summary: string): HostFunction {
  const options = optional(text, `Options for ${program}.`, '');
  return defineHost({
    name: `archive.${program}`,
    summary,
    parameters: {
      [argument]: required(text, 'The path of the file.'),
      runas: optional(text, 'The user to run as.', ''),
      options,
    },
    refuses: ['template'],
    run: (args, context) =>
      linesOf(program, [...splitWords(args.options), '--', args[argument] ?? ''], context, {
        runas: args.runas || undefined,
      }),
  });
}

export const archiveFunctions: readonly HostFunction[] = [
  defineQuery({
    name: 'archive.list',
    summary: 'Lists what a tar or zip archive holds.',
    parameters: {
      name: required(text, 'The address of the archive.'),
      archive_format,
      options: optional(text, 'Has no effect, since Brine lists an archive itself.'),
      strip_components: optional(integer, 'How many leading parts each path loses.', 0),
      clean: optional(flag, "Whether to remove a download from the minion's cache afterwards.", false),
      verbose: optional(flag, 'Whether to group the paths by kind, with those of the top level apart.', false),
      saltenv,
      source_hash,
    },
    refuses: ['use_etag'],
    async run(args, context) {
      const source = await requireSource({ ...args, path: args.name }, context);
      const archive = await openArchive(source, { ...args, options: undefined });
      const items = await readItems(
        { ...archive, layout: { ...archive.layout, strip: args.strip_components } },
        context.signal,
      );
      if (args.clean) source.discard?.();
      if (!args.verbose) return namesOf(items);
      const tops = topLevel(items);
      return dict({
        ...{ dirs: namesOf(items, 'directory'), files: namesOf(items, 'file'), links: namesOf(items, 'symlink') },
        top_level_dirs: namesOf(tops, 'directory'),
        top_level_files: namesOf(tops, 'file'),
        top_level_links: namesOf(tops, 'symlink'),
      });
    },
  }),
  defineHost({
    name: 'archive.unzip',
    aliases: ['archive.cmd_unzip'],
    summary: 'Extracts a zip archive into a folder, and returns its paths.',
    parameters: {
      zip_file: required(text, 'The address of the archive.'),
      dest: required(text, 'The folder to extract into.'),
      excludes: optional(commaSeparated, 'Globs for the members to leave out.'),
      options: optional(text, 'With -j, files lose their folders.'),
      trim_output,
      extract_perms,
    },
    refuses: ['template', 'runas', 'password'],
    async run(args, context) {
      const source = await requireSource({ path: args.zip_file, saltenv: undefined }, context);
      const archive = await openArchive(source, { ...args, archive_format: 'zip' });
      const target = await absolutePath(args.dest);
      await makeFolder(target, context);
      const makeWay = (items: readonly Item[]): void => {
        const [obstacle] = survey(target, items).obstacles;
        if (obstacle !== undefined) throw new BrineError(`${join(target, obstacle)} is in the archive's way`);
      };
      const layout = { ...archive.layout, excluded: itemsOf(args.excludes) };
      const unpacking = { target, keepsOwners: false, keepsModes: args.extract_perms, ownerAt: () => ({}), makeWay };
      return trimmed(namesOf(await unpack({ ...archive, layout }, unpacking, context)), args.trim_output);
    },
  }),
  defineHost({
    name: 'archive.tar',
    summary: "Runs the system's tar, and returns the lines that it prints.",
    parameters: {
      options: required(text, "tar's options, as in czf or xvf."),
      tarfile: required(text, 'The path of the archive.'),
      sources: optional(commaSeparated, 'The files to pack, or the members to extract.'),
      dest: optional(text, 'The folder to extract into.'),
      cwd,
      runas,
    },
    refuses: ['template'],
    run(args, context) {
      const destination = args.dest === undefined ? [] : ['-C', args.dest];
      const words = [
        ...splitWords(args.options),
        operand(args.tarfile),
        ...destination,
        ...operandsOf(args.sources, args.cwd),
      ];
      return linesOf('tar', words, context, args);
    },
  }),
  defineHost({
    name: 'archive.zip',
    aliases: ['archive.cmd_zip'],
    summary: "Packs files and folders with the system's zip, and returns the lines that it prints.",
    parameters: {
      zip_file: required(text, 'The path of the archive.'),
      sources: required(commaSeparated, 'The files and folders to pack.'),
      cwd,
      runas,
      zip64: optional(flag, 'Has no effect, since zip uses that format when it has to.'),
    },
    refuses: ['template'],
    run: (args, context) =>
      linesOf('zip', ['-r', operand(args.zip_file), ...operandsOf(args.sources, args.cwd)], context, args),
  }),
  defineCompressor('gzip', 'sourcefile', 'Replaces a file with a gzip file of it.'),
  defineCompressor('gunzip', 'gzipfile', 'Replaces a gzip file with what it holds.'),
];
