import { createHash } from 'node:crypto';
import type { Dict } from '@brine/core';
import { flag } from '@brine/functions';
import { dataOf, diffBetween, type Content } from '@brine/modules';
import type { ManagedFile } from '../inspect/files';
import type { Inspection } from '../inspect/inspector';
import type { Change } from './change';

export const WITHHELD = '<show_changes=False>';

const NOTHING = new Uint8Array();
const MOST_DIFFS_KEPT = 1000;

type Side = Pick<Inspection, 'files' | 'sourceless'> & { readonly covers: (sls: string) => boolean };

/** Compares managed files as they are rendered. Most minions have the same few differences, so those are kept. */
export class FileComparer {
  readonly #diffs = new Map<string, string>();

  async compare(before: Side, after: Side): Promise<Change[]> {
    const changes: Change[] = [];
    const [olds, news] = byName(before.files, after.files);
    for (const name of new Set([...olds.keys(), ...news.keys()])) {
      const [old, now] = [olds.get(name), news.get(name)];
      if ((old && !now && !after.covers(old.task.state.sls)) || (now && !old && !before.covers(now.task.state.sls)))
        continue;
      if (old && !now && after.sourceless.has(old.task.state.id)) {
        changes.push({ kind: 'file', verb: 'changed', name, diff: 'Its source no longer exists' });
        continue;
      }
      const [oldMode, mode] = [keptMode(old), keptMode(now)];
      if (oldMode && mode && oldMode !== mode)
        changes.push({ kind: 'file', verb: 'changed', name: `${name} (mode)`, diff: `-${oldMode}\n+${mode}\n` });
      const present = [old, now].filter((file) => file !== undefined);
      const isRendered = present.every(({ content }) => content);
      const pick = (file: ManagedFile | undefined) =>
        (isRendered ? file?.content : (file?.source ?? file?.content)) ?? NOTHING;
      if (old && now && digestOf(pick(old)) === digestOf(pick(now))) continue;
      const verb = !old ? 'added' : now ? 'changed' : 'removed';
      const isShown = present.every(({ task }) => showsChanges(task.args));
      // A file that is no longer managed stays on the host, so nothing is taken out of it.
      const diff = verb === 'removed' ? '' : isShown ? await this.#diffOf(pick(old), pick(now)) : WITHHELD;
      changes.push({ kind: isRendered ? 'file' : 'source', verb, name, diff });
    }
    return changes;
  }

  async #diffOf(old: Content, now: Content): Promise<string> {
    const key = digestOf(old) + digestOf(now);
    const diff =
      this.#diffs.get(key) ?? diffBetween(await dataOf(old), await dataOf(now)).replace(/^--- \n\+\+\+ \n/, '');
    if (this.#diffs.size === MOST_DIFFS_KEPT) this.#diffs.clear();
    this.#diffs.set(key, diff);
    return diff;
  }
}

/** Where several states write one path, as they may under guards, each is told apart by its ID. */
function byName(olds: readonly ManagedFile[], news: readonly ManagedFile[]) {
  const repeated = new Set<string>();
  for (const files of [olds, news]) {
    const seen = new Set<string>();
    for (const { name } of files) (seen.has(name) ? repeated : seen).add(name);
  }
  const nameOf = ({ name, task }: ManagedFile): string => (repeated.has(name) ? `${name} (${task.state.id})` : name);
  const named = (files: readonly ManagedFile[]) => new Map(files.map((file) => [nameOf(file), file]));
  return [named(olds), named(news)] as const;
}

/** The mode of a file that takes it from its source, where no argument shows it. */
function keptMode(file: ManagedFile | undefined): string | undefined {
  const isKept = ['mode', 'file_mode'].some((name) => file?.task.args.get(name) === 'keep');
  return isKept ? file?.source?.mode?.toString(8).slice(-3).padStart(4, '0') : undefined;
}

export function showsChanges(args: Dict): boolean {
  return ['show_changes', 'show_diff'].every((name) => flag.read(args.get(name) ?? true) !== false);
}

function digestOf(content: Content): string {
  return 'digest' in content ? content.digest.hex : createHash('sha256').update(content).digest('hex');
}
