import { BrineError, compileGlob, describeError, repr } from '@brine/core';
import { foldersAbove } from '../file/path-filter';
import type { ArchiveFormat, Member, OpenMember } from './member';
import type { Layout } from './options';
import { readTar } from './read-tar';
import { readZip } from './read-zip';

const MOST_MEMBERS = 500_000;

export interface Archive {
  readonly file: string;
  /** Names it in messages. */
  readonly label: string;
  readonly format: ArchiveFormat;
  readonly layout: Layout;
}

/** What extracting puts at one path. */
export interface Item {
  /** Relative to the target, with no `.`, `..` or link on the way. */
  readonly path: string;
  readonly kind: 'file' | 'directory' | 'symlink';
  /** Absent for a folder that the archive only implies. */
  readonly member?: Member;
  /** Tells a file's bytes from those of others. Hard links share it. */
  readonly body?: number;
}

type BodyTaker = (body: number, member: OpenMember) => Promise<void>;

/** Reads a whole archive, and refuses one that could reach outside its target. Each folder comes before what it holds. */
export async function readItems(archive: Archive, signal: AbortSignal, takeBody?: BodyTaker): Promise<Item[]> {
  const tree = new ItemTree(archive.layout);
  try {
    for await (const member of archive.format === 'zip' ? readZip(archive.file) : readTar(archive.file, signal)) {
      signal.throwIfAborted();
      const { contents, ...described } = member;
      const body = tree.add(described)?.body;
      if (body !== undefined && member.kind === 'file') await takeBody?.(body, member);
    }
  } catch (cause) {
    throw new BrineError(
      `${archive.label} cannot be extracted as a ${archive.format} archive: ${describeError(cause)}`,
      { cause },
    );
  }
  return [...tree.items.values()];
}

class ItemTree {
  readonly items = new Map<string, Item>();
  readonly #isChosen: (parts: readonly string[]) => boolean;
  #count = 0;

  constructor(private readonly layout: Layout) {
    this.#isChosen = chooser(layout);
  }

  add(member: Member): Item | undefined {
    if (++this.#count > MOST_MEMBERS) throw new BrineError(`it has more than ${MOST_MEMBERS} members`);
    const path = this.#pathOf(member.name);
    if (path === '' || (this.layout.isFlat && member.kind === 'directory')) return undefined;
    const item = this.#itemOf(path, member);
    for (const folder of [...foldersAbove(path)].reverse()) this.#put({ path: folder, kind: 'directory' }, member);
    this.#put(item, member);
    return item;
  }

  /** Empty for a member that is left out. */
  #pathOf(name: string): string {
    const parts = name.split('/').filter((part) => part !== '');
    if (name.startsWith('/') || parts.includes('..')) throw new BrineError(`${repr(name)} leads outside the target`);
    if (/[\0\uFFFD]/.test(name)) throw new BrineError(`the name ${repr(name)} is not UTF-8 text`);
    if (!this.#isChosen(withoutDots(parts))) return '';
    // As for tar, a leading `.` counts among the components to strip.
    return withoutDots(parts.slice(this.layout.isFlat ? -1 : this.layout.strip)).join('/');
  }

  #itemOf(path: string, member: Member): Item {
    const { kind, name, link } = member;
    if (kind === 'special')
      throw new BrineError(`${repr(name)} is a device, a pipe or a sparse file; --exclude leaves it out`);
    if (kind === 'symlink' && !link) throw new BrineError(`the link ${repr(name)} leads nowhere`);
    if (kind !== 'hardlink') return { path, kind, member, ...(kind === 'file' && { body: this.#count }) };
    const original = this.items.get(this.#pathOf(link ?? ''));
    if (original && original.kind !== 'directory') return { ...original, path };
    throw new BrineError(`${repr(name)} is a hard link to ${repr(link ?? '')}, which is not among the extracted files`);
  }

  /** A later member replaces an earlier one, but nothing goes through a link, and a folder stays one. */
  #put(item: Item, { name }: Member): void {
    const earlier = this.items.get(item.path);
    if (earlier && (earlier.kind === 'directory') !== (item.kind === 'directory'))
      throw new BrineError(`${repr(name)} clashes with the ${earlier.kind} ${repr(earlier.path)}`);
    if (!earlier || item.member) this.items.set(item.path, item);
  }
}

function withoutDots(parts: readonly string[]): string[] {
  return parts.filter((part) => part !== '.');
}

/** As for tar, a pattern also covers what is in a folder that it matches, and an exclusion may start at any level. */
function chooser({ only, excluded }: Layout): (parts: readonly string[]) => boolean {
  const compile = (forms: (glob: string) => string[], globs: readonly string[]) =>
    globs.flatMap((glob) => forms(glob.replace(/^(\.\/)+/, ''))).map((glob) => compileGlob(glob));
  const wanted = compile(
    (glob) => [glob, `${glob}/*`],
    only.map((glob) => glob.replace(/\/+$/, '')),
  );
  const unwanted = compile((glob) => [glob, `${glob}/*`, `*/${glob}`, `*/${glob}/*`], excluded);
  return (parts) => {
    const matches = (test: (path: string) => boolean): boolean => test(parts.join('/'));
    return (wanted.length === 0 || wanted.some(matches)) && !unwanted.some(matches);
  };
}
