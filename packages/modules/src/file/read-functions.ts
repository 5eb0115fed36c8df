import { BrineError, dict, Pattern } from '@brine/core';
import { decodeText } from '@brine/formats';
import { defineQuery, flag, integer, optional, required, rest, Returned, text } from '@brine/functions';
import type { HostFunction } from '@brine/functions';
import { attempt } from '../host/act';
import { expandHome, targetAt } from '../host/paths';
import { readBounded } from '../host/read';
import { withoutLeading } from './editing';
import { patternOptions, regexFlags } from './regex-flags';
import { expandGlob } from './walk';

const path = required(text, 'The path of the file.');

/** A file to search in, which need not be all UTF-8. Undefined when there is none. */
async function searchableText(written: string): Promise<string | undefined> {
  const location = await expandHome(written);
  const stats = targetAt(location);
  return stats && !stats.isDirectory() ? (await readBounded(location)).toString() : undefined;
}

function linesOf(contents: string | undefined): string[] {
  return contents ? contents.replaceAll('\r\n', '\n').split(/(?<=\n)/) : [];
}

export const fileReadFunctions: readonly HostFunction[] = [
  defineQuery({
    name: 'file.read',
    summary: "Returns a file's contents.",
    parameters: { path, binary: optional(flag, 'Whether to return bytes, not text.', false) },
    async run(args) {
      const bytes = await readBounded(args.path);
      return args.binary ? bytes : decodeText(bytes, args.path).replace(/\r\n?/g, '\n');
    },
  }),
  defineQuery({
    name: 'file.seek_read',
    summary: "Returns some of a file's bytes.",
    parameters: { path, size: required(integer, 'How many bytes.'), offset: required(integer, 'Where they start.') },
    run({ path: location, size, offset }) {
      if (size < 0 || offset < 0) throw new BrineError('size and offset cannot be negative');
      return size === 0 ? new Uint8Array() : readBounded(location, { start: offset, end: offset + size - 1 });
    },
  }),
  defineQuery({
    name: 'file.contains',
    summary: 'Tells whether a file holds a text.',
    parameters: { path, text: required(text, 'The text, whose outer white space is ignored.') },
    run: async (args) => (await searchableText(args.path))?.includes(args.text.trim()) ?? false,
  }),
  defineQuery({
    name: 'file.contains_regex',
    summary: 'Tells whether a line of a file matches a regex.',
    parameters: {
      path,
      regex: required(text, 'The regex.'),
      lchar: optional(text, 'Characters to strip from the start of each line first.', ''),
    },
    async run({ path: location, regex, lchar }) {
      const pattern = new Pattern(regex);
      return linesOf(await searchableText(location)).some((line) => pattern.search(withoutLeading(lchar, line)));
    },
  }),
  defineQuery({
    name: 'file.search',
    summary: 'Tells whether a regex matches anywhere in a file.',
    parameters: {
      path,
      pattern: required(text, 'The regex.'),
      flags: regexFlags,
      bufsize: optional(text, 'Has no effect, since the file is always searched whole.'),
      ignore_if_missing: optional(flag, 'Whether a missing file gives False, not an error.', false),
      multiline: optional(flag, 'Whether to add the flag MULTILINE.', false),
    },
    async run(args) {
      const pattern = new Pattern(args.pattern, patternOptions([...args.flags, args.multiline ? 'MULTILINE' : 0]));
      const contents = await searchableText(args.path);
      if (contents === undefined && !args.ignore_if_missing) throw new BrineError(`File not found: ${args.path}`);
      return contents !== undefined && pattern.search(contents) !== undefined;
    },
  }),
  defineQuery({
    name: 'file.grep',
    summary: 'Runs grep on a file, or on those that match a glob, and returns its exit status and output.',
    parameters: {
      path,
      pattern: required(text, "The pattern, in grep's syntax."),
      opts: rest(text, 'Options for grep.'),
    },
    async run(args, context) {
      const matched = await expandGlob(args.path);
      const files = matched.length > 0 ? matched : [args.path];
      const { status, stdout, stderr } = await attempt(
        'grep',
        [...args.opts, '-e', args.pattern, '--', ...files],
        context,
      );
      return new Returned(dict({ retcode: status, stdout: stdout.trimEnd(), stderr: stderr.trimEnd() }), status);
    },
  }),
];
