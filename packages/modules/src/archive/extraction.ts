import { readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { describeError, dict } from '@brine/core';
import type { Plan, PlanContext, Resource } from '@brine/functions';
import { deniedEntry, deniedOwner, unlessDenied } from '../file/access';
import { findParents, folderResource, withFolders } from '../file/folders';
import { missingAccounts } from '../file/permissions';
import type { Source } from '../file/source';
import { missingPrograms } from '../host/act';
import { entryAt, targetAt } from '../host/paths';
import { onceThere } from '../plans';
import { packingOf, programFor } from './decompress';
import { openArchive } from './open';
import type { Ownership } from './ownership';
import { trimmed, type ExtractedArguments } from './parameters';
import type { ArchiveRecord } from './records';
import { encloses, topLevel, type Listed } from './survey';
import { unpack } from './unpack';

/** An archive that has been listed, and where it goes. */
export interface Job {
  readonly target: string;
  readonly source: Source;
  readonly items: readonly Listed[];
  readonly ownership: Ownership;
  readonly origin: ArchiveRecord<string>;
}

export async function planExtraction(
  job: Job,
  obstacles: readonly string[],
  args: ExtractedArguments,
  context: PlanContext,
): Promise<Plan> {
  const { target, source, items, ownership } = job;
  const archive = await openArchive(source, args);
  const program = programFor(await packingOf(archive.file));
  const parents = findParents(target, true);
  const folders = targetAt(target) ? [] : [...parents.toMake, target];
  const removed = toRemove(job, obstacles, args);
  const wrong = await ownership.findWrong(items);
  const changes = dict({
    removed: removed.length > 0 ? removed : undefined,
    directories_created: folders.length > 0 ? [`${target}/`] : undefined,
    extracted_files: trimmed(
      items.map(({ path, kind }) => (kind === 'directory' && archive.format === 'zip' ? `${path}/` : path)),
      args.trim_output,
    ),
    'updated ownership': wrong.some(({ path }) => !removed.some((gone) => encloses(gone, path))) || undefined,
  });
  const made = items.map(({ path, kind }): Resource => ({
    kind: kind === 'directory' ? kind : 'file',
    name: join(target, path),
  }));
  const missing = [
    ...missingAccounts(ownership.wanted),
    ...parents.missing,
    ...missingPrograms(...(program ? [program] : [])),
  ];
  return onceThere(missing, {
    kind: 'change',
    ...unlessDenied(deniedEntry(folders[0] ?? join(target, 'any')) ?? deniedOwner(ownership.wanted), {
      comment: `${source.path} would be extracted to ${target}`,
      changes,
      creates: [folderResource(target), ...made],
      // It may bring programs, and what is behind its links is not listed.
      hasUnknownEffects: true,
    }),
    async apply() {
      const progress = { hasBegun: false };
      const makeWay = async (): Promise<void> => {
        progress.hasBegun = true;
        for (const path of removed) await rm(path, { recursive: true, force: true });
      };
      const keepsModes = archive.keepsModes && (archive.format === 'tar' || args.extract_perms);
      const unpacking = { ...archive, target, keepsModes, ownerAt: (path: string) => ownership.at(path), makeWay };
      try {
        await withFolders(folders, ownership.wanted, async () => {
          await unpack(archive, unpacking, context);
        });
        await ownership.correct(items);
        await job.origin.write(source.digest.hex);
      } catch (error) {
        if (!progress.hasBegun) throw error;
        return {
          result: false,
          comment: `${source.path} was extracted only in part: ${describeError(error)}`,
          changes,
        };
      } finally {
        if (!(args.keep_source ?? args.keep)) source.discard?.();
      }
      return { result: true, comment: `${source.path} extracted to ${target}`, changes };
    },
  });
}

function toRemove({ target, items }: Job, obstacles: readonly string[], args: ExtractedArguments): string[] {
  if (!targetAt(target)) return [];
  const cleaned = args.clean ? topLevel(items).map(({ path }) => path) : obstacles;
  const names = args.clean_parent ? readdirSync(target).sort() : cleaned;
  return names.map((name) => join(target, name)).filter((path) => entryAt(path));
}
