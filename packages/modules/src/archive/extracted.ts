import { BrineError, dict } from '@brine/core';
import { alreadyRight, cannot, defineState, type Plan, type PlanContext } from '@brine/functions';
import { folderResource } from '../file/folders';
import { planWithoutSource } from '../file/awaited-source';
import { missingAccounts } from '../file/permissions';
import { findSource, SIGNATURE_ARGUMENTS, type Source } from '../file/source';
import { unlessInstalled } from '../host/act';
import { absolutePath, entryAt, targetAt } from '../host/paths';
import { onceThere } from '../plans';
import { readItems } from './contents';
import { packingOf, programFor } from './decompress';
import { planExtraction, type Job } from './extraction';
import { openArchive } from './open';
import { Ownership } from './ownership';
import { extractedParameters, type ExtractedArguments } from './parameters';
import { listingRecord, originRecord } from './records';
import { survey, topLevel, type Listed } from './survey';

export const extracted = defineState({
  name: 'archive.extracted',
  summary: 'Keeps the files of a tar or zip archive in a folder, and extracts it when any is missing.',
  parameters: extractedParameters,
  refuses: ['password', 'use_etag', 'excludes', 'template', ...SIGNATURE_ARGUMENTS],
  async plan(args, context) {
    const { saltenv } = context;
    const target = await absolutePath(args.name);
    context.foresight.relyOn(target);
    if (entryAt(target) && !targetAt(target)?.isDirectory()) return cannot(`${target} exists and is not a folder`);
    if (args.clean && args.clean_parent) return cannot('clean and clean_parent cannot both be True');
    if (args.clean_parent && target === '/') return cannot('clean_parent cannot empty the root folder');
    if (args.if_missing && targetAt(await absolutePath(args.if_missing)))
      return alreadyRight(`Path ${args.if_missing} exists`);

    const ownership = await Ownership.of(target, args, context);
    const changes = dict({ directories_created: targetAt(target) ? undefined : [`${target}/`], extracted_files: null });
    const unread = {
      comment: `An archive would be extracted to ${target}`,
      changes,
      expected: null,
      hasUnknownEffects: true,
      creates: [folderResource(target)],
    };
    const source = await findSource(args.source, { ...args, name: '', saltenv, verifiesRoots: true }, context);
    if (!source) return planWithoutSource(args.source, saltenv, unread);
    const origin = originRecord(target, source.address, context);
    if (args.skip_files_list_verify && origin.read() === source.digest.hex)
      return alreadyRight(`${source.path} has been extracted, and skip_files_list_verify is True`);

    const listing = listingRecord([source.digest, args.archive_format, args.options], context);
    let items = listing.read();
    if (!items) {
      const program = programFor(await packingOf(await source.fetch()));
      const waiting = program === undefined ? undefined : unlessInstalled(program, unread);
      if (waiting) return waiting;
      items = await list(source, args, context);
      await listing.write(items);
    }
    return planFor({ target, source, items, ownership, origin }, args, context);
  },
});

async function list(source: Source, args: ExtractedArguments, { signal }: PlanContext): Promise<Listed[]> {
  const items = await readItems(await openArchive(source, args), signal);
  if (items.length === 0) throw new BrineError(`${source.path} holds nothing to extract`);
  return items.map(({ path, kind }) => ({ path, kind }));
}

async function planFor(job: Job, args: ExtractedArguments, context: PlanContext): Promise<Plan> {
  const { target, source, items, origin } = job;
  const tops = topLevel(items).filter(({ kind }) => kind !== 'symlink');
  if (args.enforce_toplevel && (tops.length > 1 || tops[0]?.kind === 'file'))
    return cannot(`${source.path} does not have a single top-level folder; enforce_toplevel: False allows that`);
  const { isAnyMissing, obstacles } = survey(target, items);
  if (obstacles.length > 0 && !(args.force || args.clean || args.clean_parent)) {
    const listed = obstacles.map((path) => `\n- ${path}`).join('');
    return cannot(
      `These paths in ${target} are of another kind than in the archive, or lead outside. force removes them:${listed}`,
    );
  }
  const earlier = origin.read();
  const hasChanged = earlier !== undefined && earlier !== source.digest.hex;
  if (args.overwrite || isAnyMissing || obstacles.length > 0 || (args.source_hash_update && hasChanged))
    return planExtraction(job, obstacles, args, context);
  // Files that something else extracted count as this archive's, so that its next change is noticed.
  if (earlier === undefined) await origin.write(source.digest.hex);
  if (!(args.keep_source ?? args.keep)) source.discard?.();
  return planOwnership(job);
}

async function planOwnership({ target, items, ownership }: Job): Promise<Plan> {
  const comment = 'All files in archive are already present';
  if ((await ownership.findWrong(items)).length === 0) return alreadyRight(comment);
  const changes = dict({ 'updated ownership': true });
  return onceThere(missingAccounts(ownership.wanted), {
    kind: 'change',
    comment: `The owners of files in ${target} would be corrected`,
    changes,
    async apply() {
      await ownership.correct(items);
      return { result: true, comment, changes };
    },
  });
}
