import { either, flag, integer, oneOf, oneOrMore, optional, required, text } from '@brine/functions';
import type { Arguments, ValueType } from '@brine/functions';
import { ownerParameters } from '../file/permissions';
import { candidate, verificationParameters } from '../file/source';
import { ARCHIVE_FORMATS, type ArchiveFormat } from './member';

const USUAL_TRIM = 100;

const formats = oneOf(...ARCHIVE_FORMATS);
const anyCase: ValueType<ArchiveFormat> = {
  ...formats,
  read: (value) => formats.read(text.read(value)?.toLowerCase() ?? null),
};

export const archive_format = optional(anyCase, 'The kind of archive. By default its first bytes tell.');
export const trim_output = optional(
  either(integer, flag),
  `How many paths to return, or True for ${USUAL_TRIM}.`,
  false,
);
export const extract_perms = optional(flag, 'Whether the files of a zip archive get its modes.', true);

export function trimmed(paths: string[], limit: number | boolean): string[] {
  return limit ? paths.slice(0, limit === true ? USUAL_TRIM : limit) : paths;
}

export const extractedParameters = {
  name: required(text, 'The folder to extract into. It is made if it is missing.'),
  source: required(oneOrMore(candidate), 'The address of the archive. Of a list, the first that exists is used.'),
  ...verificationParameters,
  source_hash_update: optional(flag, 'Whether to extract again when the archive at that address has changed.', false),
  skip_files_list_verify: optional(
    flag,
    'Whether an archive that was extracted once is taken to be still there.',
    false,
  ),
  keep_source: optional(flag, "Whether a download stays in the minion's cache."),
  keep: optional(flag, 'An older name for keep_source.', true),
  archive_format,
  options: optional(
    text,
    'For tar: --strip-components, --exclude, --no-same-owner, --no-same-permissions and the names of members. For zip: -j.',
  ),
  list_options: optional(text, 'Has no effect, since Brine lists an archive itself.'),
  use_cmd_unzip: optional(flag, 'Has no effect, since Brine reads a zip archive itself.'),
  extract_perms,
  if_missing: optional(text, 'A path whose existence means that there is nothing to do.'),
  enforce_toplevel: optional(flag, 'Whether to refuse an archive that is not all in one folder.', true),
  overwrite: optional(flag, 'Whether to extract on every run.', false),
  force: optional(flag, "Whether to remove what is of another kind than the archive's member in that place.", false),
  clean: optional(flag, "Whether an extraction first removes the archive's top-level files and folders.", false),
  clean_parent: optional(flag, 'Whether an extraction first empties the whole folder.', false),
  ...ownerParameters,
  enforce_ownership_on: optional(text, "The path that user and group hold for, in place of the archive's top level."),
  trim_output,
};

export type ExtractedArguments = Arguments<typeof extractedParameters>;
