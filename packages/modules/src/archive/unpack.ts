import fs from 'node:fs';
import { cp, mkdtemp, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { BrineError, errorCode, type Awaitable } from '@brine/core';
import type { HostContext } from '@brine/functions';
import { correctPermissions } from '../file/permissions';
import { Accounts } from '../host/accounts';
import { entryAt } from '../host/paths';
import { temporaryPath, type Permissions } from '../host/replace-file';
import { readItems, type Archive, type Item } from './contents';
import type { Member, OpenMember } from './member';
import type { Options } from './options';
import { folderWithin } from './survey';

const SET_ID_BITS = 0o6000;
const ITEMS_BETWEEN_PAUSES = 200;

export interface Unpacking extends Omit<Options, 'layout'> {
  readonly target: string;
  /** The owner and group that win over the archive's, for an item's relative path. */
  readonly ownerAt: (path: string) => Permissions;
  /** Called once the whole archive has been read, and before anything is put in place. */
  readonly makeWay: (items: readonly Item[]) => Awaitable<void>;
}

/**
 * Extracts an archive into a folder that exists. Its files first go to a private folder under numbers, so a damaged or
 * hostile archive changes nothing. They are then renamed into place, which never writes through a link.
 */
export async function unpack(archive: Archive, unpacking: Unpacking, context: HostContext): Promise<Item[]> {
  const target = fs.realpathSync.native(unpacking.target);
  const stage = await mkdtemp(join(target, '.brine-'));
  try {
    const items = await readItems(archive, context.signal, (body, member) => store(join(stage, String(body)), member));
    await unpacking.makeWay(items);
    await new Placer({ ...unpacking, target }, stage, context.umask).place(items);
    return items;
  } finally {
    await rm(stage, { recursive: true, force: true });
  }
}

/** Each write is short, and an archive's many small files would cost several times more through promises. */
async function store(path: string, { contents }: OpenMember): Promise<void> {
  const file = fs.openSync(path, 'wx', 0o600);
  try {
    for await (const chunk of contents) fs.writeFileSync(file, chunk);
  } finally {
    fs.closeSync(file);
  }
}

class Placer {
  readonly #accounts = new Accounts();
  /** Where each folder really is. That is settled before any link of the archive exists. */
  readonly #folders = new Map<string, string>();
  readonly #umask: number;

  constructor(
    private readonly unpacking: Unpacking,
    private readonly stage: string,
    umask: number | undefined,
  ) {
    this.#folders.set('.', unpacking.target);
    this.#umask = umask ?? processUmask(stage);
  }

  async place(items: readonly Item[]): Promise<void> {
    const made = items.filter((item) => item.kind === 'directory' && this.#makeFolder(item));
    for (const [index, item] of items.entries()) {
      if (index % ITEMS_BETWEEN_PAUSES === 0) await new Promise(setImmediate);
      if (item.kind !== 'directory') await this.#placeLeaf(item);
    }
    // Only now, since a folder may be read-only, or belong to someone who could swap what is in it.
    for (const folder of made.reverse()) await this.#dress(this.#placeOf(folder), folder);
  }

  #placeOf({ path }: Item): string {
    return join(this.#folders.get(dirname(path)) ?? this.unpacking.target, basename(path));
  }

  /** False for one that exists, which keeps its owner and mode. */
  #makeFolder(item: Item): boolean {
    const place = this.#placeOf(item);
    const isNew = !entryAt(place);
    if (isNew) fs.mkdirSync(place, 0o700);
    const real = isNew ? place : folderWithin(this.unpacking.target, place);
    if (real === undefined) throw new BrineError(`${place} is not a folder within ${this.unpacking.target}`);
    this.#folders.set(item.path, real);
    return isNew;
  }

  async #placeLeaf(item: Item): Promise<void> {
    const draft = join(this.stage, 'next');
    if (item.kind === 'symlink') fs.symlinkSync(item.member?.link ?? '', draft);
    else fs.linkSync(join(this.stage, String(item.body)), draft);
    await this.#dress(draft, item);
    const place = this.#placeOf(item);
    try {
      fs.renameSync(draft, place);
    } catch (error) {
      if (errorCode(error) !== 'EXDEV') throw error;
      await this.#moveAcross(draft, place, item);
    }
  }

  /** For a place on another file system than the target's own. */
  async #moveAcross(draft: string, place: string, item: Item): Promise<void> {
    const copy = temporaryPath(dirname(place));
    try {
      await cp(draft, copy, { verbatimSymlinks: true });
      await this.#dress(copy, item);
      fs.renameSync(copy, place);
    } finally {
      for (const leftover of [draft, copy]) fs.rmSync(leftover, { force: true });
    }
  }

  async #dress(place: string, { path, kind, member }: Item): Promise<void> {
    const { keepsModes, ownerAt } = this.unpacking;
    const archived = await this.#archivedOwner(member);
    const { uid = archived.uid, gid = archived.gid } = ownerAt(path);
    const usual = kind === 'directory' ? 0o777 : 0o666;
    let mode = keepsModes && member?.mode !== undefined ? member.mode : (member?.mode ?? usual) & 0o777 & ~this.#umask;
    // A program that ran as one user must not come to run as another.
    if (kind === 'file' && (archived.uid === undefined || uid !== archived.uid || gid !== archived.gid))
      mode &= ~SET_ID_BITS;
    if (member) fs.lutimesSync(place, member.modified, member.modified);
    correctPermissions(place, fs.lstatSync(place), { uid, gid, mode });
  }

  /** As with tar, root restores owners, by name where this host knows it. */
  async #archivedOwner(member: Member | undefined): Promise<Permissions> {
    if (!member?.owner || !this.unpacking.keepsOwners || process.geteuid?.() !== 0) return {};
    const { user, uid, group, gid } = member.owner;
    return { uid: (await this.#accounts.user(user))?.uid ?? uid, gid: (await this.#accounts.group(group))?.gid ?? gid };
  }
}

/** Node can read the umask only by setting it, which would reach other jobs' files, so a new folder shows it. */
function processUmask(stage: string): number {
  const probe = join(stage, 'probe');
  fs.mkdirSync(probe);
  return ~fs.statSync(probe).mode & 0o777;
}
