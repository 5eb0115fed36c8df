import { anything, flag, oneOrMore, optional, required, text } from '@brine/functions';
import type { Arguments } from '@brine/functions';
import { attributeLetters } from './attributes';
import { encodingParameters } from './encoding';
import { WINDOWS_PERMISSIONS } from './permissions';
import { candidate } from './source';
import { otherVariables, templateParameters } from './template';
import { wholeFileParameters } from './whole-file';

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
  ...encodingParameters,
  template: optional(text, 'The engine that renders the source or contents: jinja or handlebars.'),
  ...templateParameters,
  replace: optional(flag, 'Whether to correct the contents of a file that exists.', true),
  ...wholeFileParameters,
  attrs: optional(attributeLetters, 'The attributes that the file has, as chattr names them. It loses any others.'),
  others: otherVariables,
};

export type ManagedArguments = Arguments<typeof managedParameters>;

export const REFUSED_BY_MANAGED = [
  ...['selinux', 'use_etag'],
  ...['ignore_ordering', 'ignore_whitespace', 'ignore_comment_characters'],
  ...['signature', 'source_hash_sig', 'signed_by_any', 'signed_by_all', 'keyring', 'gnupghome', 'sig_backend'],
  ...WINDOWS_PERMISSIONS,
];
