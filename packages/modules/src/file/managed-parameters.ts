import { anything, either, flag, oneOf, oneOrMore, optional, required, text } from '@brine/functions';
import type { Arguments } from '@brine/functions';
import { octalMode } from './mode';
import { ownerParameters, WINDOWS_PERMISSIONS } from './permissions';
import { candidate } from './source';
import { otherVariables, templateParameters } from './template';

export const managedParameters = {
  name: required(text, 'The path of the file.'),
  source: optional(oneOrMore(candidate), 'Where the contents come from. Of a list, the first that exists is used.', []),
  source_hash: optional(text, 'The digest of a local or http(s) source, or the address of a file that lists it.'),
  source_hash_name: optional(text, 'The name under which that file lists the source.'),
  skip_verify: optional(flag, 'Whether to use an http(s) source without checking its digest.', false),
  verify_ssl: optional(flag, "Whether to check an https server's certificate.", true),
  keep_source: optional(flag, "Whether a download stays in the minion's cache.", true),
  contents: optional(anything, 'The contents, as text or a list of lines.', null),
  contents_pillar: optional(oneOrMore(text), 'The pillar keys that hold the contents.'),
  contents_grains: optional(oneOrMore(text), 'The grains that hold the contents.'),
  contents_delimiter: optional(text, 'What separates the levels of such a key.', ':'),
  contents_newline: optional(flag, 'Whether the contents end in a newline.', true),
  allow_empty: optional(flag, 'Whether the contents may be empty.', true),
  encoding: optional(oneOf('utf-8', 'UTF-8', 'utf8'), 'The encoding of the contents.'),
  template: optional(text, 'The engine that renders the source or contents: jinja or handlebars.'),
  ...templateParameters,
  ...ownerParameters,
  mode: optional(either(octalMode, oneOf('keep')), "The file's mode, or keep for that of the source."),
  makedirs: optional(flag, 'Whether to make missing folders.', false),
  dir_mode: optional(octalMode, "The mode of those folders. By default it is the file's, made searchable."),
  create: optional(flag, 'Whether to create the file if it does not exist.', true),
  replace: optional(flag, 'Whether to correct the contents of a file that exists.', true),
  follow_symlinks: optional(flag, 'Whether to manage what a link at the path leads to, or to replace the link.', true),
  backup: optional(text, "With minion or both, the old contents are kept in the minion's cache."),
  check_cmd: optional(
    oneOrMore(text),
    'A command that must succeed when given the path of a copy of the new file.',
    [],
  ),
  tmp_dir: optional(text, 'The folder for that copy.'),
  tmp_ext: optional(text, 'The extension for that copy.', ''),
  show_changes: optional(flag, 'Whether the return shows the diff.', true),
  show_diff: optional(flag, 'An older name for show_changes.', true),
  new_file_diff: optional(flag, 'Whether the return shows the contents of a new file.', false),
  others: otherVariables,
};

export type ManagedArguments = Arguments<typeof managedParameters>;

export const REFUSED_BY_MANAGED = [
  ...['attrs', 'selinux', 'encoding_errors', 'use_etag'],
  ...['ignore_ordering', 'ignore_whitespace', 'ignore_comment_characters'],
  ...['signature', 'source_hash_sig', 'signed_by_any', 'signed_by_all', 'keyring', 'gnupghome', 'sig_backend'],
  ...WINDOWS_PERMISSIONS,
];
