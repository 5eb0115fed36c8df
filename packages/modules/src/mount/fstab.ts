import { dict } from '@brine/core';
import type { HostContext, Plan } from '@brine/functions';
import { planEdit, readTextFile } from '../file/edit';
import { isBind, isLocal } from './devices';
import { escapeField, splitFields, splitOptions, withoutEndSlash } from './fields';

export const FSTAB_KEYS = ['device', 'name', 'fstype', 'opts', 'dump', 'pass_num'] as const;

type Key = (typeof FSTAB_KEYS)[number];

export interface FstabEntry {
  readonly device: string;
  /** The mount point. */
  readonly name: string;
  readonly fstype: string;
  readonly opts: readonly string[];
  readonly dump: number;
  readonly pass_num: number;
}

export interface Placing {
  readonly config: string;
  /** The fields by which an entry counts as the same one. */
  readonly match_on: readonly (Key | 'auto')[];
  readonly not_change?: boolean;
  /** What `changes` calls a line that is replaced, in which Salt's states differ. */
  readonly updateWord?: 'update' | 'change';
}

export function parseEntry(line: string): FstabEntry | undefined {
  const [device = '', name, fstype, opts = 'defaults', dump, pass] = splitFields(line);
  if (/^\s*#/.test(line) || name === undefined || fstype === undefined) return undefined;
  const numbers = { dump: Number(dump) || 0, pass_num: Number(pass) || 0 };
  return { device, name: withoutEndSlash(name), fstype, opts: splitOptions(opts), ...numbers };
}

export function formatEntry(entry: FstabEntry): string {
  return FSTAB_KEYS.map((key) => escapeField(String(entry[key]))).join('\t');
}

export async function readFstab(config: string): Promise<FstabEntry[]> {
  return (await readTextFile(config)).lines.flatMap((line) => parseEntry(line) ?? []);
}

function agrees(first: FstabEntry, second: FstabEntry, keys: readonly Key[]): boolean {
  const comparable = (entry: FstabEntry, key: Key): string =>
    key === 'opts' ? [...entry.opts].sort().join() : withoutEndSlash(String(entry[key])).replaceAll('"', '');
  return keys.every((key) => comparable(first, key) === comparable(second, key));
}

/** The sets of fields to look for an entry by. The first that finds any decides. */
function searchesFor(entry: FstabEntry, { match_on }: Placing): (readonly Key[])[] {
  const keys = match_on.filter((key) => key !== 'auto');
  if (keys.length > 0) return [keys];
  if (entry.fstype === 'swap') return [['device']];
  // A disk that moves keeps its line. Other sources may well be mounted in several places.
  const isDisk = isLocal(entry) && !isBind(entry) && entry.fstype !== 'btrfs';
  return [['name', 'device'], ['name'], ...(isDisk ? [['device'] as const] : [])];
}

export function planEntry(entry: FstabEntry, placing: Placing, context: HostContext): Promise<Plan> {
  const { config, not_change, updateWord = 'change' } = placing;
  return planEdit({ path: config, ifMissing: 'create' }, context, ({ lines }) => {
    const has = (line: string, keys: readonly Key[]): boolean => {
      const present = parseEntry(line);
      return present !== undefined && agrees(present, entry, keys);
    };
    const keys = searchesFor(entry, placing).find((tried) => lines.some((line) => has(line, tried)));
    const revised = (line: string): string =>
      keys && has(line, keys) && !not_change && !has(line, FSTAB_KEYS) ? formatEntry(entry) : line;
    const action = keys ? 'updated in' : 'added to';
    return {
      lines: keys ? lines.map(revised) : [...lines, formatEntry(entry)],
      changes: dict({ persist: keys ? updateWord : 'new' }),
      comments: {
        right: `The entry for ${entry.name} is already in ${config}`,
        pending: `The entry for ${entry.name} would be ${action} ${config}`,
        done: `The entry for ${entry.name} was ${action} ${config}`,
      },
    };
  });
}

export interface Removal {
  readonly name: string;
  readonly device: string | undefined;
  readonly config: string;
}

/** `change` is the word that `changes` has for it. */
export function planRemoval({ name, device, config }: Removal, change: string, context: HostContext): Promise<Plan> {
  const isUnwanted = (entry: FstabEntry | undefined): boolean =>
    entry !== undefined && agrees(entry, { ...entry, name, device: device ?? entry.device }, ['name', 'device']);
  return planEdit({ path: config, ifMissing: 'create' }, context, ({ lines }) => ({
    lines: lines.filter((line) => !isUnwanted(parseEntry(line))),
    changes: dict({ persist: change }),
    comments: {
      right: `There is no entry for ${name} in ${config}`,
      pending: `The entry for ${name} would be removed from ${config}`,
      done: `The entry for ${name} was removed from ${config}`,
    },
  }));
}
