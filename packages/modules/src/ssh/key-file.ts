import { isAbsolute, join } from 'node:path';
import { BrineError, type Dict } from '@brine/core';
import { alreadyRight, type Plan, type Resource } from '@brine/functions';
import { deniedEntry, deniedOwner, unlessDenied } from '../file/access';
import { bytesAhead } from '../file/ahead';
import { findParents, folderResource } from '../file/folders';
import { permissionsOfEntry } from '../file/permissions';
import { TextFile } from '../file/text-file';
import { Accounts, type User } from '../host/accounts';
import type { AnyContext } from '../host/context';
import { targetAt } from '../host/paths';
import type { Permissions } from '../host/replace-file';
import { needs, onceThere } from '../plans';
import { readGuarded, resolveGuarded, writeGuarded, type Contents } from './guarded-file';

export interface KeyEdit {
  readonly lines: readonly string[];
  readonly isSalted?: boolean;
  /** Empty when nothing is due. */
  readonly changes: Dict;
  readonly comments: { readonly right: string; readonly pending: string; readonly done: string };
}

/** An authorized_keys or known_hosts file. That of a user who does not exist yet has no path, and is empty. */
export class KeyFile {
  readonly #text: TextFile;

  private constructor(
    private readonly path: string | undefined,
    private readonly owner: User | undefined,
    private readonly missing: readonly Resource[],
    private readonly contents: Contents = { bytes: Buffer.alloc(0) },
  ) {
    this.#text = new TextFile(contents.bytes);
  }

  /** `config` is relative to the user's home, and may hold %h, %u and %%, as in sshd_config. */
  static async find(config: string, name: string | undefined, context: AnyContext): Promise<KeyFile> {
    if (name === undefined) {
      if (!isAbsolute(config)) throw new BrineError('without a user, config must be an absolute path');
      const path = resolveGuarded(config);
      return new KeyFile(path, undefined, [], await contentsAhead(path, context));
    }
    const user = await Accounts.of(context).user(name);
    if (!user) return new KeyFile(undefined, undefined, [{ kind: 'user', name }]);
    const expanded = expandTokens(config, user);
    const path = resolveGuarded(isAbsolute(expanded) ? expanded : join(user.home, expanded));
    const home = resolveGuarded(user.home);
    const lacksHome = isWithin(home, path) && !targetAt(home)?.isDirectory();
    return new KeyFile(
      path,
      { ...user, home },
      lacksHome ? [folderResource(user.home)] : [],
      await contentsAhead(path, context),
    );
  }

  get lines(): readonly string[] {
    return this.#text.lines;
  }

  plan({ lines, isSalted, changes, comments }: KeyEdit): Plan {
    const { path, missing } = this;
    if (changes.size === 0) return alreadyRight(comments.right);
    const bytes = this.#text.withLines(lines);
    if (path === undefined) return needs(missing, { comment: comments.pending, changes });
    const { stats } = this.contents;
    const permissions = stats ? permissionsOfEntry(stats) : (this.#private(0o600) ?? { mode: 0o644 });
    const parents = findParents(path, true);
    const denial = deniedEntry(parents.toMake[0] ?? path) ?? deniedOwner(permissions);
    return onceThere([...missing, ...parents.missing], {
      kind: 'change',
      ...unlessDenied(denial, { comment: comments.pending, changes, creates: [{ kind: 'file', name: path }] }),
      alters: [{ path, becomes: bytes, isSalted }],
      apply: async () => {
        if (!readGuarded(path).bytes.equals(this.contents.bytes))
          throw new BrineError(`${path} was changed by something else just now, and is left as that has it`);
        await writeGuarded(path, bytes, permissions, (folder) => this.#forFolder(folder));
        return { result: true, comment: comments.done, changes };
      },
    });
  }

  #private(mode: number): Permissions | undefined {
    return this.owner && { uid: this.owner.uid, gid: this.owner.gid, mode };
  }

  // A folder outside the home, such as /etc/ssh/keys, may come to hold other users' files too.
  #forFolder(folder: string): Permissions {
    return (this.owner && isWithin(this.owner.home, folder) ? this.#private(0o700) : undefined) ?? {};
  }
}

function isWithin(folder: string, path: string): boolean {
  return path.startsWith(`${folder}/`);
}

function expandTokens(config: string, { name, home, uid }: User): string {
  const tokens = new Map(Object.entries({ '%h': home, '%u': name, '%U': String(uid), '%%': '%' }));
  return config.replace(/%.?/gs, (token) => {
    const value = tokens.get(token);
    if (value === undefined) throw new BrineError(`config cannot hold '${token}', only %h, %u, %U and %%`);
    return value;
  });
}

async function contentsAhead(path: string, context: AnyContext): Promise<Contents> {
  const present = readGuarded(path);
  const coming = context.foresight?.isRemoved(path) ? Buffer.alloc(0) : await bytesAhead(path, context);
  if (!coming) context.foresight?.relyOn(path);
  return { ...present, bytes: coming ?? present.bytes };
}
