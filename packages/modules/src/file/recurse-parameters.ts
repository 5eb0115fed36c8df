import { either, flag, integer, oneOf, oneOrMore, optional, required, text, type Arguments } from '@brine/functions';
import { managedParameters } from './managed-parameters';
import { octalMode } from './mode';
import { ownerParameters } from './permissions';
import { otherVariables, templateParameters } from './template';

const { replace, backup, follow_symlinks, show_changes, show_diff, check_cmd, tmp_dir, tmp_ext } = managedParameters;

/** What is handed on to `file.managed` for each file. */
export const forEachFile = {
  template: optional(text, 'The engine that renders every file: jinja or handlebars.'),
  ...templateParameters,
  ...ownerParameters,
  ...{ replace, backup, follow_symlinks, show_changes, show_diff, check_cmd, tmp_dir, tmp_ext },
};

export const recurseParameters = {
  name: required(text, 'The path of the folder.'),
  source: required(oneOrMore(text), 'The salt:// address of a folder. Of a list, the first that exists is used.'),
  ...forEachFile,
  dir_mode: optional(octalMode, 'The mode of the folders.'),
  file_mode: optional(either(octalMode, oneOf('keep')), 'The mode of the files, or keep for that of each source.'),
  sym_mode: optional(text, 'Has no effect, since a link has no mode of its own.'),
  clean: optional(flag, 'Whether to remove all that neither this nor a required file state manages.', false),
  include_pat: optional(oneOrMore(text), 'What to copy: globs, or regexes after E@, on relative paths.', []),
  exclude_pat: optional(oneOrMore(text), 'What is neither copied nor cleaned, in the same form.', []),
  maxdepth: optional(integer, 'How many levels of folders to copy. With 0, only the files at the top.'),
  include_empty: optional(flag, 'Whether to copy empty folders.', false),
  keep_symlinks: optional(flag, 'Whether to copy a link as a link, and not as what it leads to.', false),
  force_symlinks: optional(flag, 'Whether such a link replaces a file or folder that is in its way.', false),
  keep_source: optional(flag, "Has no effect, since the minion's cache follows the file roots.", true),
  others: otherVariables,
};

export type RecurseArguments = Arguments<typeof recurseParameters>;
