import { compareText, dict, type Dict } from '@brine/core';
import type { Accounts, User } from '../host/accounts';
import { readSystemFile } from '../host/query';
import type { ShadowWishes } from './shadow';

export const GECOS_FIELDS = ['fullname', 'roomnumber', 'workphone', 'homephone', 'other'] as const;

type Gecos = Readonly<Partial<Record<(typeof GECOS_FIELDS)[number], string | undefined>>>;

/** What is asked of a user's account. What is left out stays as it is, or is the system's to choose. */
export interface Wishes extends Gecos, ShadowWishes {
  readonly name: string;
  readonly uid?: number | null | undefined;
  readonly gid?: string | null | undefined;
  readonly usergroup?: boolean | undefined;
  readonly groups?: readonly string[] | undefined;
  readonly optional_groups?: readonly string[] | undefined;
  readonly remove_groups?: boolean;
  readonly home?: string | null | undefined;
  readonly createhome?: boolean;
  /** Whether the files in the old home move to the new one. */
  readonly persist?: boolean;
  readonly shell?: string | null | undefined;
  readonly unique?: boolean;
  readonly system?: boolean;
  readonly nologinit?: boolean;
  readonly allow_uid_change?: boolean;
  readonly allow_gid_change?: boolean;
}

/** The fields of a gecos text, with those that are wished for in their place. */
export function gecosFields(gecos: string, wishes: Gecos = {}): Record<string, string> {
  const parts = gecos.split(',');
  const present = [...parts.slice(0, 4), parts.slice(4).join(',')];
  return Object.fromEntries(GECOS_FIELDS.map((field, index) => [field, wishes[field] ?? present[index] ?? '']));
}

export function gecosText(fields: Record<string, string>): string {
  const values = Object.values(fields);
  return values.slice(0, values.findLastIndex((value) => value !== '') + 1).join(',');
}

export function sortedNames(names: Iterable<string | undefined>): string[] {
  return [...new Set(names)].filter((name) => name !== undefined).sort(compareText);
}

/** An account as `user.info` gives it. */
export function describeUser({ gid, home, name, password, shell, uid, gecos }: User, groups: string[]): Dict {
  return dict({ gid, groups, home, name, passwd: password, shell, uid, ...gecosFields(gecos) });
}

/** The same with only the groups that this host can change, which takes no process to find. */
export async function describeLocally(user: User, accounts: Accounts): Promise<Dict> {
  return describeUser(
    user,
    sortedNames([(await accounts.group(user.gid))?.name, ...accounts.localGroupsOf(user.name)]),
  );
}

/** The names of the groups that are asked for. An optional one counts if it exists. */
export async function wantedGroups(
  { groups = [], optional_groups = [] }: Wishes,
  accounts: Accounts,
): Promise<string[]> {
  const names: (string | undefined)[] = [];
  for (const key of groups) names.push((await accounts.group(key))?.name ?? key);
  for (const key of optional_groups) names.push((await accounts.group(key))?.name);
  return sortedNames(names);
}

/** Why a user cannot have the uid that is asked for. */
export async function takenUid({ name, uid, unique = true }: Wishes, accounts: Accounts): Promise<string | undefined> {
  const holder = typeof uid === 'number' && unique ? await accounts.user(uid) : undefined;
  return holder && `The uid ${holder.uid} for ${name} is taken by ${holder.name}. Set unique to False to share it`;
}

/** Whether useradd makes a group for each user, and userdel removes it. */
export function hasUserGroups(): boolean {
  return /^\s*USERGROUPS_ENAB\s+"?yes/im.test(readSystemFile('/etc/login.defs') ?? '');
}
