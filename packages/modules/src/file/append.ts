import { BrineError, isBytes, str } from '@brine/core';
import { defineState, flag, oneOrMore, optional } from '@brine/functions';
import type { Arguments, Plan, PlanContext, ValueType } from '@brine/functions';
import { planEdit, type Revision } from './edit';
import { ended, filePath } from './editing';
import { joinLines, splitLines, type TextFile } from './text-file';
import { awaitingSources, textSourceParameters, textsOfSources } from './text-sources';

/** Whatever YAML made of it, as Python prints that. */
const printed: ValueType<string> = {
  label: 'text',
  read: (value) => (value === null ? undefined : isBytes(value) ? Buffer.from(value).toString() : str(value)),
};

const parameters = {
  name: filePath,
  text: optional(oneOrMore(printed), 'Pieces of one or more lines. Each is added whole, unless the file has it.'),
  makedirs: optional(flag, 'Whether to make missing folders.', false),
  ...textSourceParameters,
};

export const append = defineState({
  name: 'file.append',
  summary: 'Adds text at the end of a file, unless it is anywhere in the file. A missing file is created.',
  parameters: {
    ...parameters,
    ignore_whitespace: optional(flag, 'Whether whole lines that differ only in white space count as there.', true),
  },
  plan: (args, context) =>
    planAddition(args, context, (pieces, file) => {
      const holds = (piece: string): boolean =>
        args.ignore_whitespace ? holdsLines(file, piece) : file.text.includes(splitLines(piece).join('\n'));
      const lines = pieces.filter((piece) => !holds(piece)).flatMap((piece) => splitLines(piece));
      const text = lines.length > 0 ? ended(file.text) + joinLines(lines) : file.text;
      return { text, comments: { done: `Appended ${lines.length} lines` } };
    }),
});

export const prepend = defineState({
  name: 'file.prepend',
  summary: 'Adds text at the start of a file, unless it is anywhere in the file. A missing file is created.',
  parameters: { ...parameters, header: optional(flag, 'Whether all the text must be at the very start.', false) },
  plan: (args, context) =>
    planAddition(args, context, (pieces, file) => {
      const lines = pieces
        .filter((piece) => args.header || !holdsLines(file, piece))
        .flatMap((piece) => splitLines(piece));
      const isThere = args.header && ended(file.text).startsWith(joinLines(lines));
      const text = isThere ? file.text : joinLines(lines) + file.text;
      return { text, comments: { done: `Prepended ${lines.length} lines` } };
    }),
});

async function planAddition(
  args: Arguments<typeof parameters>,
  context: PlanContext,
  add: (pieces: readonly string[], file: TextFile) => Revision,
): Promise<Plan> {
  const awaiting = awaitingSources(args);
  if (awaiting) return awaiting;
  const sourced = await textsOfSources(args, context);
  const pieces = sourced.length > 0 ? sourced : args.text;
  if (!pieces) throw new BrineError('one of text, source and sources must be given');
  const edited = { path: args.name, ifMissing: 'create', makedirs: args.makedirs } as const;
  return planEdit(edited, context, (file) => add(pieces, file));
}

/** Whether some whole lines hold the words of `piece` and no others, however they are spaced. */
function holdsLines({ text }: TextFile, piece: string): boolean {
  const words = piece.match(/\S+/g) ?? [];
  if (words.length === 0) return text === '' || /^\s*\n|\n\s*(\n|$)/.test(text);
  const [space, lineEnd] = [/\s*/y, /[^\S\n]*(\n|$)/y];
  const skip = (what: RegExp, from: number): number => {
    what.lastIndex = from;
    return what.test(text) ? what.lastIndex : -1;
  };
  for (const { index } of text.matchAll(/(?<=^|\n)[^\S\n]*\S/g)) {
    let offset = index;
    const fits = words.every((word) => {
      const start = skip(space, offset);
      offset = start + word.length;
      return text.startsWith(word, start);
    });
    if (fits && skip(lineEnd, offset) >= 0) return true;
  }
  return false;
}
