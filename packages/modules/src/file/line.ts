import { BrineError, dict } from '@brine/core';
import { defineHost, defineState, flag, oneOf, optional, required, text } from '@brine/functions';
import type { Arguments, HostContext, Plan } from '@brine/functions';
import { inSteps } from '../steps';
import { isMissing } from './ahead';
import { inAnyCase } from './choices';
import { planEdit, type EditedFile } from './edit';
import { diffOfEdit, filePath, hiddenChanges, show_changes } from './editing';
import { LINE_MODES } from './line-modes';
import { managed } from './managed';
import { modeText, octalMode } from './mode';
import { findOwner, ownerParameters } from './permissions';

const lineMode = inAnyCase(oneOf('ensure', 'replace', 'delete', 'insert'));

const parameters = {
  content: optional(text, 'The line.'),
  match: optional(text, 'A regex or text in the line to replace or delete. By default it is the content.'),
  mode: required(lineMode, 'What to do. replace and delete act on the first line that matches.'),
  location: optional(oneOf('start', 'end'), 'Where insert puts the line.'),
  before: optional(text, 'A regex or text in the one line before which the content belongs.'),
  after: optional(text, 'A regex or text in the one line after which the content belongs.'),
  show_changes,
  backup: optional(flag, 'Whether to keep the old file beside it, under the date and time.', false),
  quiet: optional(flag, 'Whether the function returns False for a missing file. The state fails all the same.', false),
  indent: optional(flag, "Whether the content takes its neighbour's indentation.", true),
};

export const line = defineState({
  name: 'file.line',
  summary: 'Puts one line in its place in a file, replaces it or deletes it.',
  parameters: {
    name: filePath,
    ...parameters,
    create: optional(flag, 'Whether to create the file if it does not exist.', false),
    ...ownerParameters,
    file_mode: optional(octalMode, "The file's mode."),
  },
  async plan(args, context) {
    const { name, create, file_mode } = args;
    const permissions = { ...(await findOwner(args, context)), mode: file_mode };
    const edit = await planLine({ path: name, ifMissing: create ? 'create' : 'needs', permissions }, args, context);
    const { user, group } = permissions;
    const isAllSaid = (await isMissing(name, context))
      ? edit.kind !== 'right'
      : (user ?? group ?? file_mode) === undefined;
    if (isAllSaid) return edit;
    const mode = file_mode === undefined ? undefined : modeText(file_mode);
    return inSteps([edit, await managed.plan(dict({ name, user, group, mode }), context)], edit.comment);
  },
});

export const lineFunction = defineHost({
  name: 'file.line',
  summary: 'Inserts, replaces or deletes a line, and returns the diff, or False if nothing changed.',
  parameters: { path: filePath, ...parameters },
  async run(args, context) {
    if (args.quiet && (await isMissing(args.path, context))) return false;
    return (await diffOfEdit(await planLine({ path: args.path, ifMissing: 'needs' }, args, context), context)) ?? false;
  },
});

function planLine(edited: EditedFile, args: Arguments<typeof parameters>, context: HostContext): Promise<Plan> {
  if (args.mode !== 'delete' && args.content === undefined) throw new BrineError(`the mode ${args.mode} needs content`);
  const backup = args.backup ? `.${new Date().toISOString().slice(0, 19).replace(/[T:]/g, '-')}` : undefined;
  return planEdit({ ...edited, backup }, context, (file) => {
    const lines = LINE_MODES[args.mode](file.lines, args);
    const changes = hiddenChanges(args);
    // As in Salt, new content at the end of a file that lacks its last newline gets none either.
    const staysOpen = args.mode !== 'delete' && file.text !== '' && !file.text.endsWith('\n');
    return staysOpen ? { text: lines.join('\n'), changes } : { lines, changes };
  });
}
