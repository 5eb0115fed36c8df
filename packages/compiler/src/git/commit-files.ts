import type { Placement } from '@brine/config';
import { BrineError } from '@brine/core';
import { statOf } from '../roots/disk';
import type { Located, MountedFiles } from '../roots/mounts';
import { MOST_PATHS, type WalkedPath } from '../roots/walk';
import { lostObject, type ObjectFolder, type TreeEntry } from './objects';

const MOST_LINKS = 40;

/** One folder of one commit, at its mount point. Links are followed within the commit, and the disk never sees one. */
export class CommitFiles implements MountedFiles {
  #top: TreeEntry | undefined;

  constructor(
    private readonly objects: ObjectFolder,
    private readonly commit: string,
    private readonly placement: Placement,
  ) {}

  get hasRoot(): boolean {
    return this.#trailTo('') !== undefined;
  }

  locate(path: string): Located | undefined {
    const { mountpoint } = this.placement;
    const entry = path.startsWith(mountpoint) ? this.#trailTo(path.slice(mountpoint.length))?.at(-1) : undefined;
    if (entry?.kind !== 'file') return undefined;
    const fullPath = this.objects.pathOf(entry.id);
    const stats = statOf(fullPath);
    if (!stats) throw lostObject(`${path} is missing`);
    return { fullPath, stats, mode: entry.isExecutable ? 0o755 : 0o644 };
  }

  walk(under: string): WalkedPath[] {
    const { mountpoint } = this.placement;
    if (!under.startsWith(mountpoint) && !mountpoint.startsWith(under)) return [];
    const start = under.slice(mountpoint.length);
    const folder = this.#trailTo(start)?.at(-1);
    if (folder?.kind !== 'directory') return [];
    const found = Array.from(mountpoint.matchAll(/\//g), ({ index }) => mountpoint.slice(0, index))
      .filter((path) => path.length >= under.length)
      .map((path): WalkedPath => ({ path, kind: 'directory', link: undefined }));
    this.#enter(folder, start, [], found);
    return found;
  }

  #enter(folder: TreeEntry, prefix: string, enclosing: readonly string[], found: WalkedPath[]): void {
    if (enclosing.includes(folder.id)) return;
    for (const [name, entry] of this.objects.entriesOf(folder)) {
      const path = prefix + name;
      const { target, link } = entry.kind === 'link' ? this.#follow(entry, path) : { target: entry, link: undefined };
      const kind = target?.kind === 'file' || target?.kind === 'directory' ? target.kind : 'other';
      if (found.push({ path: this.placement.mountpoint + path, kind, link }) > MOST_PATHS) {
        throw new BrineError(`the commit ${this.commit} holds more than ${MOST_PATHS} files and folders`);
      }
      if (target?.kind === 'directory') this.#enter(target, `${path}/`, [...enclosing, folder.id], found);
    }
  }

  /** A link that leaves the root means nothing on another host, so it passes for what it leads to. */
  #follow(link: TreeEntry, path: string): { target: TreeEntry | undefined; link: string | undefined } {
    const trail = this.#trailTo(path);
    const leavesRoot = trail && this.#trailTo('')?.some(({ id }, depth) => trail[depth]?.id !== id);
    return { target: trail?.at(-1), link: leavesRoot ? undefined : this.objects.targetOf(link) };
  }

  /** The real folders from the top of the commit to a path within the root, and then what is there. */
  #trailTo(path: string): TreeEntry[] | undefined {
    const trail = [(this.#top ??= this.objects.topOf(this.commit))];
    const steps = (this.placement.root + path).split('/').reverse();
    for (let step = steps.pop(), links = 0; step !== undefined; step = steps.pop()) {
      const here = trail.at(-1);
      if (here?.kind !== 'directory') return undefined;
      if (step === '..') trail.pop();
      else if (step !== '' && step !== '.') {
        const entry = this.objects.entriesOf(here).get(step);
        if (!entry) return undefined;
        if (entry.kind !== 'link') trail.push(entry);
        else {
          const target = this.objects.targetOf(entry);
          if (target.startsWith('/') || ++links > MOST_LINKS) return undefined;
          for (const next of target.split('/').reverse()) steps.push(next);
        }
      }
    }
    return trail.length > 0 ? trail : undefined;
  }
}
