import { BrineError, isList, str, type DeclaredState, type Value } from '@brine/core';
import { AccountDatabase, type Entry } from './account-database';
import type { AnyContext } from './context';
import { query } from './query';

export interface User {
  readonly name: string;
  readonly password: string;
  readonly uid: number;
  readonly gid: number;
  readonly gecos: string;
  readonly home: string;
  readonly shell: string;
}

export interface Group {
  readonly name: string;
  readonly password: string;
  readonly gid: number;
  readonly members: string[];
}

/** Users and groups, by name or number, as the name service gives them. Keep it only while nothing changes. */
export class Accounts {
  readonly #passwd: AccountDatabase;
  readonly #group: AccountDatabase;
  #memberships: Map<string, string[]> | undefined;

  constructor(etc = '/etc') {
    this.#passwd = new AccountDatabase('passwd', etc);
    this.#group = new AccountDatabase('group', etc);
  }

  /** What a run knows of the accounts. It asks a directory about all that the run's states name at once. */
  static of({ observations, declared = [] }: AnyContext): Accounts {
    const accounts = observations?.of(Accounts) ?? new Accounts();
    accounts.#passwd.likely ??= () => namedIn(declared, 'user', ['user', 'uid', 'members', 'addusers']);
    accounts.#group.likely ??= () => namedIn(declared, 'group', ['group', 'gid', 'groups', 'optional_groups']);
    return accounts;
  }

  async user(key: string | number): Promise<User | undefined> {
    const entry = await this.#passwd.find(String(key));
    return entry && userFrom(entry);
  }

  async group(key: string | number): Promise<Group | undefined> {
    const entry = await this.#group.find(String(key));
    return entry && groupFrom(entry);
  }

  async users(): Promise<User[]> {
    return (await this.#passwd.all()).map(userFrom);
  }

  async groups(): Promise<Group[]> {
    return (await this.#group.all()).map(groupFrom);
  }

  localUsers(): User[] {
    return this.#passwd.file.entries.map(userFrom);
  }

  /** Whether an account is in this host's own files, and so can be changed. */
  isLocal(kind: 'user' | 'group', name: string): boolean {
    return (kind === 'user' ? this.#passwd : this.#group).file.find(name) !== undefined;
  }

  /** The names of the local groups that list a user as a member. */
  localGroupsOf(name: string): readonly string[] {
    this.#memberships ??= membershipsIn(this.#group.file.entries.map(groupFrom));
    return this.#memberships.get(name) ?? [];
  }

  /** The numbers of all a user's groups, the primary one included. */
  async groupsOf({ name }: User): Promise<number[]> {
    const { status, stdout, stderr } = await query('id', ['-G', '--', name]);
    if (status !== 0) throw new BrineError(`the groups of ${name} cannot be listed: ${stderr.trim()}`);
    return stdout.trim().split(' ').map(Number);
  }
}

/** The names of each user's groups. */
export function membershipsIn(groups: readonly Group[]): Map<string, string[]> {
  const memberships = new Map<string, string[]>();
  for (const { name, members } of groups)
    for (const member of members) memberships.set(member, [...(memberships.get(member) ?? []), name]);
  return memberships;
}

function userFrom([name = '', password = '', uid, gid, gecos = '', home = '', shell = '']: Entry): User {
  return { name, password, uid: Number(uid), gid: Number(gid), gecos, home, shell };
}

function groupFrom([name = '', password = '', gid, members = '']: Entry): Group {
  return { name, password, gid: Number(gid), members: members.split(',').filter((member) => member !== '') };
}

function namedIn(states: readonly DeclaredState[], module: string, parameters: readonly string[]): string[] {
  const values = states.flatMap((state): Value[] => [
    state.module === module ? state.name : null,
    ...parameters.map((parameter) => state.args.get(parameter) ?? null),
  ]);
  const items = values.flatMap((value) => (isList(value) ? value : [value]));
  return items.filter((item) => typeof item === 'number' || (typeof item === 'string' && item.length < 256)).map(str);
}
