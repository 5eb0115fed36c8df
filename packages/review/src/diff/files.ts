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

type Side = Pick<Inspection, 'files'> & { readonly covers: (sls: string) => boolean };

/** Compares managed files as they are rendered. Most minions have the same few differences, so those are kept. */
export class FileComparer {
  readonly #diffs = new Map<string, string>();

  async compare(before: Side, after: Side): Promise<Change[]> {
    const changes: Change[] = [];
    for (const name of new Set([...before.files.keys(), ...after.files.keys()])) {
      const [old, now] = [before.files.get(name), after.files.get(name)];
      if ((old && !now && !after.covers(old.task.state.sls)) || (now && !old && !before.covers(now.task.state.sls)))
        continue;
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

export function showsChanges(args: Dict): boolean {
  return ['show_changes', 'show_diff'].every((name) => flag.read(args.get(name) ?? true) !== false);
}

function digestOf(content: Content): string {
  return 'digest' in content ? content.digest.hex : createHash('sha256').update(content).digest('hex');
}
