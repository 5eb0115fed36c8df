import { BrineError, escapeRegex, Pattern } from '@brine/core';
import { defineHost, defineState, flag, optional, required, text } from '@brine/functions';
import type { Arguments, HostContext, HostFunction, Plan } from '@brine/functions';
import { planEdit } from './edit';
import { backup, diffOfEdit, filePath, refuseBinary, withoutLeading } from './editing';

const parameters = {
  regex: required(text, 'A regex that matches from the start of a line that is not commented.'),
  char: optional(text, 'What starts a comment.', '#'),
  backup,
};

type Toggle = Arguments<typeof parameters>;

/** What becomes of each line, and the text by which a file shows that this has been done. */
interface Direction {
  readonly convert: (line: string) => string;
  readonly evidence: Pattern;
  readonly verb: 'commented' | 'uncommented';
}

export const comment = defineState({
  name: 'file.comment',
  summary: 'Comments out the lines that match a regex.',
  parameters: {
    name: filePath,
    ...parameters,
    ignore_missing: optional(flag, 'Whether it is no failure that the file has no such line.', false),
  },
  plan: (args, context) => planToggle(args.name, args, commenting(args), !args.ignore_missing, context),
});

export const uncomment = defineState({
  name: 'file.uncomment',
  summary: 'Takes the comment mark off the lines that match a regex behind it.',
  parameters: { name: filePath, ...parameters },
  plan: (args, context) => planToggle(args.name, args, uncommenting(args), true, context),
});

export const commentFunctions: readonly HostFunction[] = [
  defineToggle('file.comment', 'Comments out the lines that match a regex', commenting),
  defineToggle('file.uncomment', 'Takes the comment mark off the lines that match a regex', uncommenting),
];

function defineToggle(name: string, summary: string, directionOf: (args: Toggle) => Direction): HostFunction {
  return defineHost({
    name,
    summary: `${summary}, and returns the diff, or False if there are none.`,
    parameters: { path: filePath, ...parameters },
    run: async (args, context) =>
      (await diffOfEdit(await planToggle(args.path, args, directionOf(args), false, context), context)) ?? false,
  });
}

function planToggle(
  path: string,
  args: Toggle,
  { convert, evidence, verb }: Direction,
  mustMatch: boolean,
  context: HostContext,
): Promise<Plan> {
  if (!/^.+$/.test(args.char)) throw new BrineError('char cannot be empty, or hold a line break');
  return planEdit({ path, ifMissing: 'needs', backup: args.backup }, context, (file) => {
    refuseBinary(file, path);
    const revised = file.text.replace(/[^\n]*\n|[^\n]+/g, convert);
    const isFound = revised !== file.text || evidence.search(file.text) !== undefined;
    if (!isFound && mustMatch) throw new BrineError(`${args.regex}: Pattern not found`);
    const right = isFound ? `Pattern already ${verb}` : 'Pattern not found, and ignore_missing is set';
    return { text: revised, comments: { right, done: `The lines were ${verb}` } };
  });
}

function commenting({ regex, char }: Toggle): Direction {
  const live = behind(`(?!\\s*${escapeRegex(char)})`, regex);
  return {
    convert: (line) => (live.match(line) ? char + line : line),
    evidence: behind(escapeRegex(char), regex),
    verb: 'commented',
  };
}

function uncommenting({ regex, char }: Toggle): Direction {
  const commented = behind(`${escapeRegex(char)}\\s*`, regex);
  return {
    convert: (line) => (commented.match(line) ? withoutLeading(char, line) : line),
    evidence: behind('^[ \\t]*', regex),
    verb: 'uncommented',
  };
}

/** A regex that was written for the start of a line, moved behind `prefix`. */
function behind(prefix: string, regex: string): Pattern {
  const [, flags = '', rest = ''] = /^(\(\?[a-zA-Z]+\))?\^*(.*)$/s.exec(regex) ?? [];
  return new Pattern(`${flags}${prefix}(?:${rest})`, { multiline: true });
}
