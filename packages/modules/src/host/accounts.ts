import { BrineError } from '@brine/core';
import { query, readSystemFile } from './query';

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

/** The fields of one line of passwd or group. In both, the first is the name and the third the number. */
type Entry = readonly string[];

const GETENT_NOT_FOUND = 2;

/** One of the system's account databases. Each question is asked once, so keep it only while nothing changes. */
class Database {
  readonly #answers = new Map<string, Promise<Entry | undefined>>();
  #local: Entry[] | undefined;

  constructor(
    private readonly name: 'passwd' | 'group',
    private readonly etc: string,
  ) {}

  find(key: string): Promise<Entry | undefined> {
    const answer = this.#answers.get(key) ?? this.#lookUp(key);
    this.#answers.set(key, answer);
    return answer;
  }

  async all(): Promise<Entry[]> {
    return this.#getent([]);
  }

  async #lookUp(key: string): Promise<Entry | undefined> {
    this.#local ??= this.#filesComeFirst() ? parseEntries(readSystemFile(`${this.etc}/${this.name}`) ?? '') : [];
    const field = /^\d+$/.test(key) ? 2 : 0;
    return this.#local.find((entry) => entry[field] === key) ?? (await this.#getent([key]))[0];
  }

  /** Whether the name service would answer from the local file, in which case no process is needed to ask it. */
  #filesComeFirst(): boolean {
    const settings = readSystemFile(`${this.etc}/nsswitch.conf`) ?? '';
    const first = new RegExp(`^\\s*${this.name}:\\s*(\\w+)`, 'm').exec(settings)?.[1] ?? 'files';
    return first === 'files' || first === 'compat';
  }

  async #getent(keys: string[]): Promise<Entry[]> {
    // No account's name starts with a dash, and not every getent knows `--`.
    if (keys.some((key) => /^-|^$|\0/.test(key))) return [];
    const { status, stdout, stderr } = await query('getent', [this.name, ...keys]);
    if (status !== 0 && status !== GETENT_NOT_FOUND) throw new BrineError(`getent ${this.name} failed: ${stderr}`);
    return parseEntries(stdout);
  }
}

/** Users and groups, by name or number, as the name service gives them. */
export class Accounts {
  readonly #passwd: Database;
  readonly #group: Database;

  constructor(etc = '/etc') {
    this.#passwd = new Database('passwd', etc);
    this.#group = new Database('group', etc);
  }

  async user(key: string | number): Promise<User | undefined> {
    const entry = await this.#passwd.find(String(key));
    if (!entry) return undefined;
    const [name = '', password = '', uid, gid, gecos = '', home = '', shell = ''] = entry;
    return { name, password, uid: Number(uid), gid: Number(gid), gecos, home, shell };
  }

  async group(key: string | number): Promise<Group | undefined> {
    const entry = await this.#group.find(String(key));
    if (!entry) return undefined;
    const [name = '', password = '', gid, members = ''] = entry;
    return { name, password, gid: Number(gid), members: members.split(',').filter((member) => member !== '') };
  }

  async userNames(): Promise<string[]> {
    return (await this.#passwd.all()).map(([name = '']) => name);
  }

  /** The numbers of all a user's groups, the primary one included. */
  async groupsOf({ name }: User): Promise<number[]> {
    const { status, stdout, stderr } = await query('id', ['-G', '--', name]);
    if (status !== 0) throw new BrineError(`the groups of ${name} cannot be listed: ${stderr.trim()}`);
    return stdout.trim().split(' ').map(Number);
  }
}

function parseEntries(text: string): Entry[] {
  const lines = text.split('\n').filter((line) => /^[^#+-][^:]*:[^:]*:\d+:/.test(line));
  return lines.map((line) => line.split(':'));
}
