import { chmodSync, lchownSync, type PathLike, type Stats } from 'node:fs';
import { BrineError, describeError, dict, type Dict } from '@brine/core';
import { optional, text, type Arguments, type Resource } from '@brine/functions';
import { Accounts } from '../host/accounts';
import type { AnyContext } from '../host/context';
import { modeOf, type Permissions } from '../host/replace-file';
import { modeText } from './mode';

export const ownerParameters = {
  user: optional(text, 'The owner, by name or number.'),
  owner: optional(text, 'Another name for user.'),
  group: optional(text, 'The group, by name or number.'),
};

export const WINDOWS_PERMISSIONS = ['win_owner', 'win_perms', 'win_deny_perms', 'win_inheritance', 'win_perms_reset'];

/** The permissions that a state asks for, with the names that it used. A name that nobody has yet has no number. */
export interface Wanted extends Permissions {
  readonly user?: string | undefined;
  readonly group?: string | undefined;
}

/** What is compared with that. */
export type Held = Pick<Stats, 'uid' | 'gid' | 'mode' | 'isSymbolicLink'>;

const isNumber = (name: string): boolean => /^\d+$/.test(name);
const unlessEmpty = (name: string | undefined): string | undefined => (name === '' ? undefined : name);

export async function findOwner(
  args: Partial<Arguments<typeof ownerParameters>>,
  context: AnyContext,
): Promise<Wanted> {
  const accounts = Accounts.of(context);
  const user = unlessEmpty(args.user) ?? unlessEmpty(args.owner);
  const group = unlessEmpty(args.group);
  const uid = user === undefined ? undefined : isNumber(user) ? Number(user) : (await accounts.user(user))?.uid;
  const gid = group === undefined ? undefined : isNumber(group) ? Number(group) : (await accounts.group(group))?.gid;
  return { user, group, uid, gid, umask: context.umask };
}

export function missingAccounts({ user, uid, group, gid }: Wanted): Resource[] {
  const missing: Resource[] = [];
  if (user !== undefined && uid === undefined) missing.push({ kind: 'user', name: user });
  if (group !== undefined && gid === undefined) missing.push({ kind: 'group', name: group });
  return missing;
}

/** How `present` differs from what is wanted, as `changes` reports it. A link has no mode of its own. */
export function permissionChanges(present: Held | undefined, { user, uid, group, gid, mode }: Wanted): Dict {
  const isModeRight = mode === undefined || (present && (present.isSymbolicLink() || modeOf(present) === mode));
  return dict({
    user: present && present.uid === uid ? undefined : user,
    group: present && present.gid === gid ? undefined : group,
    mode: isModeRight ? undefined : modeText(mode),
  });
}

/** Corrects `path` in place. At no moment does it allow what neither the old nor the new permissions allow. */
export function correctPermissions(path: PathLike, present: Stats, wanted: Permissions): void {
  const { uid = present.uid, gid = present.gid } = wanted;
  const mode = present.isSymbolicLink() ? undefined : wanted.mode;
  const changesOwner = uid !== present.uid || gid !== present.gid;
  try {
    if (changesOwner)
      changeOwner(path, { uid, gid }, mode === undefined ? undefined : { from: modeOf(present), to: mode });
    if (mode !== undefined) chmodSync(path, mode);
  } catch (cause) {
    throw new BrineError(`the owner or mode cannot be set: ${describeError(cause)}`, { cause });
  }
}

function changeOwner(
  path: PathLike,
  { uid, gid }: { uid: number; gid: number },
  modes?: { from: number; to: number },
): void {
  if (modes) chmodSync(path, modes.from & modes.to);
  try {
    lchownSync(path, uid, gid);
  } catch (error) {
    if (modes) chmodSync(path, modes.from);
    throw error;
  }
}

export function permissionsOfEntry(stats: Stats): Permissions {
  return { uid: stats.uid, gid: stats.gid, mode: modeOf(stats) };
}

/** As `findOwner`, but what is not given is the minion's own user, and the user's primary group. */
export async function findFullOwner(args: Arguments<typeof ownerParameters>, context: AnyContext): Promise<Wanted> {
  const accounts = Accounts.of(context);
  const given = await findOwner(args, context);
  const uid = given.user === undefined ? process.geteuid?.() : given.uid;
  const account = uid === undefined ? undefined : await accounts.user(uid);
  const user = given.user ?? account?.name ?? String(uid);
  if (given.group !== undefined || !account) return { ...given, user, uid };
  const group = (await accounts.group(account.gid))?.name ?? String(account.gid);
  return { ...given, user, uid, group, gid: account.gid };
}
