import { BrineError, escapeRegex, Pattern, type PatternOptions } from '@brine/core';
import { alreadyRight, defineHost, defineState, flag, integer, optional, required, text } from '@brine/functions';
import type { Arguments, HostContext, Plan } from '@brine/functions';
import { isMissing } from './ahead';
import { planEdit, readTextFile } from './edit';
import { backup, diffOfEdit, dry_run, ended, filePath, hiddenChanges } from './editing';
import { refuseBinary, show_changes } from './editing';
import { patternOptions, regexFlags } from './regex-flags';
import { encodeKeepingBytes } from './text-file';

const parameters = {
  pattern: required(text, "A regex in Python's syntax."),
  repl: required(text, 'What replaces each match. In it, \\1 and \\g<name> stand for groups.'),
  count: optional(integer, 'The most matches to replace, or 0 for all.', 0),
  flags: regexFlags,
  bufsize: optional(text, 'Has no effect, since the file is always read whole.'),
  append_if_not_found: optional(flag, 'Whether to add a line at the end when nothing matches.', false),
  prepend_if_not_found: optional(flag, 'Whether to add a line at the start when nothing matches.', false),
  not_found_content: optional(text, 'That line. By default it is repl.', ''),
  backup,
  show_changes,
  ignore_if_missing: optional(flag, 'Whether a missing file is no failure.', false),
  backslash_literal: optional(flag, 'Whether backslashes in repl are plain text.', false),
};

type Replacement = Arguments<typeof parameters>;

const CARRIAGE_RETURN = /\r|(?<!\\)(\\\\)*\\(r|x0d|015)/i;

export const replace = defineState({
  name: 'file.replace',
  summary: 'Replaces what a regex matches in a file.',
  parameters: { name: filePath, ...parameters },
  async plan(args, context) {
    if (args.ignore_if_missing && (await isMissing(args.name, context)))
      return alreadyRight(`File ${args.name} is not present`);
    return planReplacement(args.name, args, context);
  },
});

export const replaceFunction = defineHost({
  name: 'file.replace',
  summary: 'Replaces what a regex matches in a file, and returns the diff.',
  parameters: {
    path: filePath,
    ...parameters,
    dry_run,
    search_only: optional(flag, 'Whether only to tell if the regex matches.', false),
  },
  refuses: ['preserve_inode'],
  async run(args, context) {
    if (await isMissing(args.path, context)) {
      if (args.ignore_if_missing) return false;
      throw new BrineError(`File not found: ${args.path}`);
    }
    if (args.search_only)
      return new Pattern(args.pattern, optionsOf(args)).search((await readTextFile(args.path)).text) !== undefined;
    const diff = await diffOfEdit(await planReplacement(args.path, args, context), context, args.dry_run);
    return diff ?? (args.show_changes && '');
  },
});

function planReplacement(path: string, args: Replacement, context: HostContext): Promise<Plan> {
  if (args.append_if_not_found && args.prepend_if_not_found)
    throw new BrineError('only one of append_if_not_found and prepend_if_not_found can be given');
  const replaceIn = compileReplacement(args);
  const changes = hiddenChanges(args);
  // Line ends are kept out of a pattern's reach, unless they are what it is about.
  const seesLineEnds = CARRIAGE_RETURN.test(args.pattern) || CARRIAGE_RETURN.test(args.repl);
  return planEdit({ path, ifMissing: 'needs', backup: args.backup }, context, (file) => {
    refuseBinary(file, path);
    return seesLineEnds
      ? { bytes: encodeKeepingBytes(replaceIn(file.raw)), changes }
      : { text: replaceIn(file.text), changes };
  });
}

/** Salt matches bytes, so `\w` and its kin know only ASCII. */
function optionsOf({ flags }: Replacement): PatternOptions {
  return { ...patternOptions(flags), ascii: true };
}

function compileReplacement(args: Replacement): (contents: string) => string {
  const options = optionsOf(args);
  const pattern = new Pattern(args.pattern, options);
  const expand = args.backslash_literal ? () => args.repl : pattern.expander(args.repl);
  const addition = args.not_found_content || args.repl;
  const adds = args.append_if_not_found || args.prepend_if_not_found;
  return (contents) => {
    if (!adds || pattern.search(contents)) return pattern.substitute(contents, expand, args.count);
    const added = new Pattern(`^${escapeRegex(addition)}\r?$`, { multiline: true, ignoreCase: options.ignoreCase });
    if (added.search(contents)) return contents;
    return args.prepend_if_not_found ? `${addition}\n${contents}` : `${ended(contents)}${addition}\n`;
  };
}
