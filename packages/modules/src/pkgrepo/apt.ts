import { BrineError, dict, equals, type Dict } from '@brine/core';
import { alreadyRight, type Plan } from '@brine/functions';
import { readTextFile } from '../file/edit';
import { absolutePath } from '../host/paths';
import type { Packages } from '../pkg/packages';
import { keysToAdd, keysToRemove, readKeyId } from './apt-keys';
import { architecturesOf, formatLine, isDeb822, isOfPpa, MAIN_LIST, overlap } from './apt-sources';
import { parseLine, readSources, type AptSource, type Placed } from './apt-sources';
import type { RepoArguments, RepoIdentity } from './parameters';
import { planPpa, ppaOf } from './ppa';
import { planRewrites, type Rewrite } from './rewrite';

/** The lines to put in place of some of a file's. */
type Splice = Pick<Placed, 'file' | 'start' | 'end'> & { readonly lines: readonly string[] };

export function sourceNamed(name: string): AptSource {
  const source = /[\r\n]/.test(name.trim()) ? undefined : parseLine(name.trim());
  if (!source) throw new BrineError(`'${name}' is not one line such as: deb [OPTIONS] URI SUITE COMPONENT...`);
  return source;
}

function wantedSource(args: RepoArguments, disabled: boolean | undefined): AptSource {
  const named = sourceNamed(args.name);
  const options = new Map(named.options);
  if (args.architectures?.length) options.set('arch', args.architectures.join(','));
  if (args.signedby) options.set('signed-by', args.signedby);
  const [dist = named.dist] = [args.dist].filter(Boolean);
  const comps = args.comps?.length ? args.comps : named.comps;
  const comment = args.comments?.join(' ').replace(/^[#\s]+/, '') ?? named.comment;
  const source = { ...named, options, dist, comps, comment, disabled: disabled ?? named.disabled };
  const odd = [dist, ...comps, ...options.values()].find((word) => !/^[^\s#[\]]+$/.test(word));
  if (odd !== undefined) throw new BrineError(`'${odd}' cannot stand in a source's line`);
  // apt reads no source at all while one is malformed.
  if (dist.endsWith('/') !== (comps.length === 0))
    throw new BrineError(`in '${formatLine(source)}', a suite has either components or a slash at its end`);
  return source;
}

export function describeSource(source: AptSource): Dict {
  const { disabled, type, uri, dist, comps, options } = source;
  const [architectures, signedby] = [architecturesOf(source), options.get('signed-by') ?? ''];
  return dict({ comps: [...comps], disabled, dist, type, uri, line: formatLine(source), architectures, signedby });
}

/** Whether a source says what is wanted. A stanza may say more, since it is never edited. */
function satisfies(found: Placed, wanted: AptSource): boolean {
  const sorted = (list = ''): string => list.split(',').sort().join();
  const covers = (all: AptSource, part: AptSource): boolean =>
    part.comps.every((comp) => all.comps.includes(comp)) &&
    [...part.options].every(([key, value]) => sorted(all.options.get(key)) === sorted(value));
  const isExact = covers(wanted, found) && (wanted.comment === '' || wanted.comment === found.comment);
  return found.disabled === wanted.disabled && covers(found, wanted) && (isDeb822(found.file) || isExact);
}

/** The sources that `wanted` is about, likeliest first. One for other architectures only is another source. */
function namesakes(sources: readonly Placed[], wanted: AptSource, file: string | undefined): Placed[] {
  const overlapping = sources.filter((source) => overlap(source, wanted));
  const ours = architecturesOf(wanted);
  const meant = overlapping.filter((source) => {
    const theirs = architecturesOf(source);
    return ours.length === 0 || theirs.length === 0 || theirs.some((arch) => ours.includes(arch));
  });
  const rank = (source: Placed): number => (source.disabled ? 2 : 0) + (source.file === file ? 0 : 1);
  return meant.sort((a, b) => rank(a) - rank(b));
}

export async function planAptSource(
  args: RepoArguments,
  disabled: boolean | undefined,
  packages: Packages,
): Promise<Plan> {
  const ppa = ppaOf(args, packages.context);
  if (ppa !== undefined) return planPpa(ppa, args.name, disabled, packages);
  const wanted = wantedSource(args, disabled);
  const file = args.file ? await absolutePath(args.file) : undefined;
  if (file !== undefined && isDeb822(file)) throw new BrineError(`${file} is in deb822 form: use file.managed for it`);
  if (args.clean_file && file === undefined) throw new BrineError('clean_file needs a file');
  const found = namesakes(await readSources(file), wanted, file);
  const active = found.filter((source) => !source.disabled);
  const isRight = found.some((source) => satisfies(source, wanted)) && !(wanted.disabled && active.length > 0);
  const splices = isRight ? [] : splicesFor(wanted, found, file, args.clean_file);
  const keys = await keysToAdd(wanted, args, !isRight, packages.context);
  if (isRight && keys.rewrites.length === 0) return alreadyRight(`Package repo '${args.name}' already configured`);

  const changes = isRight ? dict() : changesFrom(found[0], wanted, args.name);
  if (keys.fingerprints.length > 0) changes.set('keyid', [...keys.fingerprints]);
  return planRewrites({
    rewrites: [...keys.rewrites, ...(await rewritesFor(splices))],
    changes,
    pending: `Package repo '${args.name}' would be configured`,
    done: `Configured package repo '${args.name}'`,
    afterwards: refreshOf(args, packages),
  });
}

function splicesFor(wanted: AptSource, found: Placed[], named: string | undefined, cleansFile: boolean): Splice[] {
  const stanza = found.find((source) => isDeb822(source.file) && !source.disabled);
  if (stanza) throw new BrineError(`${stanza.file} defines this source otherwise, and a deb822 file is never edited`);
  const lines = [formatLine(wanted)];
  const [first, ...others] = found.filter((source) => !isDeb822(source.file));
  const file = named ?? first?.file ?? MAIN_LIST;
  const isInPlace = first?.file === file;
  const rivals = [...(first && !isInPlace ? [first] : []), ...others].filter((source) => !source.disabled);
  const removals = rivals.map((source) => withoutComponents(source, wanted));
  if (cleansFile) return [{ file, start: 0, end: Infinity, lines }, ...removals.filter((each) => each.file !== file)];
  return [isInPlace ? { ...first, lines } : { file, start: Infinity, end: Infinity, lines }, ...removals];
}

function withoutComponents(source: Placed, unwanted: AptSource): Splice {
  const comps = unwanted.comps.length > 0 ? source.comps.filter((comp) => !unwanted.comps.includes(comp)) : [];
  return { ...source, lines: comps.length > 0 ? [formatLine({ ...source, comps })] : [] };
}

function changesFrom(old: AptSource | undefined, wanted: AptSource, name: string): Dict {
  if (!old) return dict({ repo: name });
  const before = describeSource(old);
  const differing = [...describeSource(wanted)].filter(([key, value]) => !equals(value, before.get(key) ?? null));
  const changes = new Map(differing.map(([key, value]) => [key, dict({ old: before.get(key) ?? null, new: value })]));
  return changes.size > 0 ? changes : dict({ repo: name });
}

/** A file of which nothing is left goes, unless it is the main list. */
async function rewritesFor(splices: readonly Splice[]): Promise<Rewrite[]> {
  const rewrites: Rewrite[] = [];
  for (const path of new Set(splices.map(({ file }) => file))) {
    const text = await readTextFile(path);
    const lines = [...text.lines];
    const own = new Map(splices.filter(({ file }) => file === path).map((splice) => [splice.start, splice]));
    for (const splice of [...own.values()].sort((a, b) => b.start - a.start))
      lines.splice(splice.start, splice.end - splice.start, ...splice.lines);
    const isSpent = path !== MAIN_LIST && lines.every((line) => line.trim() === '');
    rewrites.push({ path, bytes: isSpent ? undefined : text.withLines(lines) });
  }
  return rewrites;
}

export async function planAptAbsence(args: RepoIdentity, packages: Packages): Promise<Plan> {
  const ppa = ppaOf(args, packages.context);
  const sources = await readSources();
  const unwanted = ppa === undefined ? sourceNamed(args.name) : undefined;
  const doomed = unwanted
    ? namesakes(sources, unwanted, undefined)
    : sources.filter((each) => isOfPpa(each, ppa ?? ''));
  const splices = doomed.flatMap((source): Splice[] => {
    const splice = unwanted ? withoutComponents(source, unwanted) : { ...source, lines: [] };
    const isNeighbour = (other: Placed): boolean => other.file === source.file && other.start === source.start;
    const saysMore = splice.lines.length > 0 || sources.some((other) => isNeighbour(other) && !doomed.includes(other));
    if (!isDeb822(source.file) || !saysMore) return [splice];
    if (source.disabled) return [];
    throw new BrineError(`${source.file} defines this source in one stanza with others, which is never edited`);
  });
  if (splices.length === 0) return alreadyRight(`Package repo ${args.name} is absent`);
  const ids = args.keyid.map(readKeyId);
  const keys = await keysToRemove(ids);
  return planRewrites({
    rewrites: [...(await rewritesFor(splices)), ...keys],
    changes: dict(keys.length > 0 ? { repo: args.name, keyid: ids.join(',') } : { repo: args.name }),
    pending: `Package repo '${args.name}' would be removed`,
    done: `Removed repo ${args.name}`,
    afterwards: refreshOf(args, packages),
  });
}

function refreshOf({ refresh, refresh_db }: RepoIdentity, packages: Packages): (() => Promise<void>) | undefined {
  return (refresh_db ?? refresh) ? () => packages.refreshAfterChange() : undefined;
}
