import { BrineError, Pattern, str } from '@brine/core';
import { defineHost, defineState, flag, optional, text } from '@brine/functions';
import type { Arguments, HostContext, Plan } from '@brine/functions';
import { accumulatedItems } from './accumulated';
import { planEdit } from './edit';
import { backup, diffOfEdit, dry_run, filePath, hiddenChanges, refuseBinary, show_changes } from './editing';
import { joinLines, type TextFile } from './text-file';
import { awaitingSources, textSourceParameters, textsOfSources } from './text-sources';

const parameters = {
  marker_start: optional(text, 'What the line before the block holds.', '#-- start managed zone --'),
  marker_end: optional(text, 'What the line after the block holds.', '#-- end managed zone --'),
  content: optional(text, 'What is to be between the markers.', ''),
  append_if_not_found: optional(flag, 'Whether to add a missing block at the end.', false),
  prepend_if_not_found: optional(flag, 'Whether to add a missing block at the start.', false),
  backup,
  show_changes,
  append_newline: optional(flag, 'Whether a newline follows the content. By default, if it ends without one.'),
  insert_before_match: optional(text, 'A regex for the line before which to add a missing block.', ''),
  insert_after_match: optional(text, 'A regex for the line after which to add a missing block.', ''),
};

type Block = Arguments<typeof parameters>;

const PLACES = ['append_if_not_found', 'prepend_if_not_found', 'insert_before_match', 'insert_after_match'] as const;

export const blockreplace = defineState({
  name: 'file.blockreplace',
  summary: 'Keeps the lines between two markers at the given content, followed by what is accumulated and sourced.',
  parameters: { name: filePath, ...parameters, ...textSourceParameters },
  async plan(args, context) {
    const awaiting = awaitingSources(args);
    if (awaiting) return awaiting;
    const own = [...(args.content === '' ? [] : [args.content]), ...accumulatedItems(args.name, context).map(str)];
    const content = own.join('\n') + (await textsOfSources(args, context)).join('');
    return planBlock(args.name, { ...args, content }, context);
  },
});

export const blockreplaceFunction = defineHost({
  name: 'file.blockreplace',
  summary: 'Replaces the lines between two markers, and returns the diff.',
  parameters: {
    path: filePath,
    ...parameters,
    append_newline: optional(flag, 'Whether a newline follows the content.', false),
    dry_run,
  },
  async run(args, context) {
    const diff = await diffOfEdit(await planBlock(args.path, args, context), context, args.dry_run);
    return diff ?? (args.show_changes && '');
  },
});

function planBlock(path: string, block: Block, context: HostContext): Promise<Plan> {
  const { content, append_newline = !content.endsWith('\n') } = block;
  if (PLACES.filter((place) => block[place]).length > 1)
    throw new BrineError(`only one of ${PLACES.join(', ')} can be given`);
  for (const marker of ['marker_start', 'marker_end'] as const) {
    if (!/^.+$/.test(block[marker])) throw new BrineError(`${marker} must be one line, and not empty`);
    if (content.includes(block[marker])) throw new BrineError(`the content holds the ${marker}`);
  }
  const inside = content.replaceAll('\r\n', '\n') + (append_newline ? '\n' : '');
  return planEdit({ path, ifMissing: 'needs', backup: block.backup }, context, (file) => {
    refuseBinary(file, path);
    const isMarked = file.text.includes(block.marker_start);
    return { text: (isMarked ? refill : addBlock)(file, inside, block), changes: hiddenChanges(block) };
  });
}

function refill({ text: old, lines }: TextFile, inside: string, { marker_start, marker_end }: Block): string {
  const kept: string[] = [];
  let startLine: number | undefined;
  for (const [index, line] of lines.entries()) {
    if (startLine === undefined) {
      kept.push(line);
      if (line.includes(marker_start)) startLine = index + 1;
    } else if (line.includes(marker_end)) {
      kept.push(inside + line.slice(line.indexOf(marker_end)));
      startLine = undefined;
    } else if (line.includes(marker_start)) break;
  }
  if (startLine !== undefined) throw new BrineError(`the block that starts on line ${startLine} has no marker_end`);
  return kept.join('\n') + (old.endsWith('\n') ? '\n' : '');
}

function addBlock({ text: old, lines }: TextFile, inside: string, block: Block): string {
  const before = joinLines(lines.slice(0, placeFor(lines, block)));
  return `${before}${block.marker_start}\n${inside}${block.marker_end}\n${old.slice(before.length)}`;
}

/** How many lines come before a new block. */
function placeFor(lines: readonly string[], block: Block): number {
  if (block.prepend_if_not_found) return 0;
  if (block.append_if_not_found) return lines.length;
  const regex = block.insert_before_match || block.insert_after_match;
  if (regex === '') throw new BrineError(`the file has no marker_start, and none of ${PLACES.join(', ')} is given`);
  const pattern = new Pattern(regex);
  const index = lines.findIndex((line) => pattern.search(`${line}\n`));
  if (index < 0) throw new BrineError(`the file has no marker_start, and no line that matches ${regex}`);
  return block.insert_before_match ? index : index + 1;
}
