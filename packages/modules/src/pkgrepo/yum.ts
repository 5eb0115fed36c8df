import { join } from 'node:path';
import { BrineError, dict, isDict, isList, repr, str, type Dict, type Value } from '@brine/core';
import { alreadyRight, type Plan } from '@brine/functions';
import { readTextFile } from '../file/edit';
import type { RepoArguments, RepoIdentity } from './parameters';
import { planRewrites } from './rewrite';
import { parseSections, readRepos, REPO_FOLDER, withSettings, type YumRepo } from './yum-repos';

const ADDRESSES = ['baseurl', 'mirrorlist', 'metalink'];

export function describeRepo({ settings, file }: YumRepo): Dict {
  return new Map([...[...settings].map(([key, { value }]) => [key, value] as const), ['file', file]]);
}

function valueText(key: string, value: Value): string {
  if (!/^\w[\w.-]*$/.test(key) || isDict(value)) throw new BrineError(`${repr(key)} cannot be a repository's setting`);
  if (isList(value)) return [...value].map((item) => valueText(key, item)).join('\n');
  const lines = (typeof value === 'boolean' ? String(Number(value)) : str(value ?? '')).split(/[\r\n]/);
  return lines.flatMap((line) => line.trim() || []).join('\n');
}

function wantedSettings({ name, humanname, settings }: RepoArguments, disabled: boolean): Map<string, string> {
  const given = [...settings].map(([key, value]) => [str(key), valueText(str(key), value)] as const);
  const wanted = new Map([
    ['name', valueText('name', humanname ?? '') || name],
    ...given,
    ['enabled', disabled ? '0' : '1'],
  ]);
  const addresses = ADDRESSES.filter((key) => wanted.get(key));
  if (addresses.length > 1) throw new BrineError(`only one of ${addresses.join(' and ')} can be given`);
  if (addresses.length > 0) for (const key of ADDRESSES) wanted.set(key, wanted.get(key) ?? '');
  return wanted;
}

function meaningOf(key: string, value: string | undefined): string {
  if (value === undefined) return key === 'enabled' ? '1' : '';
  return value.replace(/^(true|yes|on)$/i, '1').replace(/^(false|no|off)$/i, '0');
}

/** A repository that is not there yet, as a heading at the end of its own file. */
async function newRepo(id: string): Promise<YumRepo & { lines: string[] }> {
  const file = join(REPO_FOLDER, `${id}.repo`);
  const text = await readTextFile(file);
  const lines = [...text.lines, `[${id}]`];
  return { id, file, text, lines, start: lines.length - 1, end: lines.length, settings: new Map() };
}

export async function planYumRepo(args: RepoArguments, disabled: boolean | undefined): Promise<Plan> {
  const { name } = args;
  if (!/^\w[\w.:-]*$/.test(name))
    throw new BrineError(`'${name}' is not a repository's ID, of letters, digits and _.:-`);
  const found = (await readRepos()).find(({ id }) => id === name);
  const repo = found ? { ...found, lines: found.text.lines } : await newRepo(name);
  const oldOf = (key: string): string | undefined => repo.settings.get(key)?.value;
  const wanted = wantedSettings(args, disabled ?? false);
  if (found && !args.humanname && oldOf('name')) wanted.delete('name');
  if (!ADDRESSES.some((key) => wanted.get(key) ?? oldOf(key)))
    throw new BrineError(`the repository ${name} needs one of ${ADDRESSES.join(', ')}`);
  const due = new Map(
    [...wanted].filter(([key, value]) => !found || meaningOf(key, oldOf(key)) !== meaningOf(key, value)),
  );
  const comments = (args.comments ?? []).map((comment) => `# ${comment.replace(/^[#\s]+/, '')}`.trim());
  const more = comments.filter((comment) => !repo.lines.includes(comment, repo.start));
  if (due.size + more.length === 0) return alreadyRight(`Package repo '${name}' already configured`);

  const changeOf = (key: string, value: string): Dict => dict({ old: oldOf(key) ?? null, new: value || null });
  const changes: Dict = new Map([...due].map(([key, value]) => [key, changeOf(key, value)]));
  if (more.length > 0) changes.set('comments', changeOf('comments', more.join('\n')));
  return planRewrites({
    rewrites: [{ path: repo.file, bytes: repo.text.withLines(withSettings(repo.lines, repo, due, more)) }],
    changes: found ? changes : dict({ repo: name }),
    pending: `Package repo '${name}' would be configured`,
    done: `Configured package repo '${name}'`,
  });
}

/** A file goes with its last repository. */
export async function planYumAbsence({ name }: RepoIdentity): Promise<Plan> {
  const doomed = (await readRepos()).filter(({ id }) => id === name);
  if (doomed.length === 0) return alreadyRight(`Package repo ${name} is absent`);
  const rewrites = [...new Map(doomed.map(({ file, text }) => [file, text]))].map(([path, text]) => {
    const own = doomed.filter(({ file }) => file === path);
    const lines = text.lines.filter((_, index) => !own.some(({ start, end }) => index >= start && index < end));
    return { path, bytes: parseSections(lines).length > 0 ? text.withLines(lines) : undefined };
  });
  return planRewrites({
    rewrites,
    changes: dict({ repo: name }),
    pending: `Package repo '${name}' would be removed`,
    done: `Removed repo ${name}`,
  });
}
