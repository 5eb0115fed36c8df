import { flag, integer, listOf, oneOf, oneOrMore, optional, required, text, type Arguments } from '@brine/functions';
import { octalMode } from './mode';
import { ownerParameters } from './permissions';

const recursion = listOf(oneOf('user', 'group', 'mode', 'ignore_files', 'ignore_dirs', 'silent'));

export const directoryParameters = {
  name: required(text, 'The path of the folder.'),
  ...ownerParameters,
  dir_mode: optional(octalMode, 'The mode of the folder, and with recurse of the folders below it.'),
  mode: optional(octalMode, 'Another name for dir_mode.'),
  file_mode: optional(octalMode, 'With recurse, the mode of the files below it. By default it is dir_mode.'),
  makedirs: optional(flag, 'Whether to make missing folders above it.', false),
  recurse: optional(
    { ...recursion, read: (value) => recursion.read(value === false ? [] : value) },
    'What to correct below the folder too, and what to leave out.',
    [],
  ),
  max_depth: optional(integer, 'How many levels of folders recurse goes down.'),
  children_only: optional(flag, "Whether to leave the folder's own owner and mode alone.", false),
  follow_symlinks: optional(flag, 'Whether to correct what a link leads to, or the link.', false),
  clean: optional(flag, 'Whether to remove all that no required file state manages.', false),
  exclude_pat: optional(oneOrMore(text), 'What clean spares: globs, or regexes after E@, on relative paths.', []),
  allow_symlink: optional(flag, 'Whether a link to a folder will do.', true),
  force: optional(flag, 'Whether to remove a file or link that is in the way.', false),
  backupname: optional(text, 'Where to move a file or link that is in the way.'),
};

export type DirectoryArguments = Arguments<typeof directoryParameters>;
