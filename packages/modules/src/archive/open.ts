import type { Source } from '../file/source';
import type { Archive } from './contents';
import { packingOf } from './decompress';
import type { ArchiveFormat } from './member';
import { parseOptions, type Options } from './options';

export interface OpenArchive extends Archive, Options {}

/** Fetches an archive, and works out how it is to be read. */
export async function openArchive(
  source: Source,
  args: { readonly archive_format: ArchiveFormat | undefined; readonly options: string | undefined },
): Promise<OpenArchive> {
  const file = await source.fetch();
  const format = args.archive_format ?? ((await packingOf(file)) === 'zip' ? 'zip' : 'tar');
  return { file, label: source.path, format, ...parseOptions(args.options, format) };
}
