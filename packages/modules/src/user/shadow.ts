import { readFileSync } from 'node:fs';
import { BrineError, errorCode } from '@brine/core';
import { hashLike, hashPassword } from './crypt';
import { optionsFrom, type Step } from './tools';
import { dayOf } from './types';

export const REDACTED = 'XXX-REDACTED-XXX';

/** One line of /etc/shadow, with -1 for an empty field. */
export interface ShadowEntry {
  readonly passwd: string;
  readonly lstchg: number;
  readonly min: number;
  readonly max: number;
  readonly warn: number;
  readonly inact: number;
  readonly expire: number;
}

/** Each field of ageing, with its name as an argument and its option to chage. */
export const AGEING = [
  { field: 'lstchg', argument: 'date', option: '-d' },
  { field: 'min', argument: 'mindays', option: '-m' },
  { field: 'max', argument: 'maxdays', option: '-M' },
  { field: 'warn', argument: 'warndays', option: '-W' },
  { field: 'inact', argument: 'inactdays', option: '-I' },
  { field: 'expire', argument: 'expire', option: '-E' },
] as const;

export type ShadowWishes = Readonly<Partial<Record<(typeof AGEING)[number]['argument'], number | null | undefined>>> & {
  readonly password?: string | undefined;
  readonly hash_password?: boolean;
  readonly enforce_password?: boolean;
  readonly empty_password?: boolean;
  readonly password_lock?: boolean | undefined;
};

/** The fields that are to change, as they will be. */
export type ShadowChanges = { -readonly [Field in keyof ShadowEntry]?: ShadowEntry[Field] };

/** /etc/shadow, read when it is first needed. Keep it only while nothing changes. */
export class ShadowFile {
  #entries: Map<string, ShadowEntry> | undefined;

  get entries(): ReadonlyMap<string, ShadowEntry> {
    return (this.#entries ??= new Map(
      readShadow()
        .split('\n')
        .filter((line) => /^[^#+-].*:/.test(line))
        .map(parseLine),
    ));
  }
}

function readShadow(): string {
  try {
    return readFileSync('/etc/shadow', 'utf8');
  } catch (cause) {
    throw new BrineError(`/etc/shadow cannot be read (${errorCode(cause) ?? 'unknown cause'})`, { cause });
  }
}

function parseLine(line: string): [string, ShadowEntry] {
  const [name = '', passwd = '', ...fields] = line.split(':');
  const [lstchg = -1, min = -1, max = -1, warn = -1, inact = -1, expire = -1] = fields.map((field) =>
    field ? Number(field) : -1,
  );
  return [name, { passwd, lstchg, min, max, warn, inact, expire }];
}

export function asksOfShadow(wishes: ShadowWishes): boolean {
  const { password, empty_password, password_lock } = wishes;
  if (password || empty_password || password_lock !== undefined) return true;
  return AGEING.some(({ argument }) => typeof wishes[argument] === 'number');
}

/** For a user who is yet to be made, `present` has no ageing. */
export function shadowChanges(present: ShadowChanges & { passwd: string }, wishes: ShadowWishes): ShadowChanges {
  const changes: ShadowChanges = {};
  const passwd = withLock(wantedPassword(present.passwd, wishes), wishes.password_lock);
  if (passwd !== present.passwd) changes.passwd = passwd;
  const renewal = isNewPassword(present.passwd, passwd) ? dayOf(Date.now()) : undefined;
  for (const { field, argument } of AGEING) {
    const wanted = wishes[argument] ?? (field === 'lstchg' ? renewal : undefined);
    if (wanted !== undefined && wanted !== present[field]) changes[field] = wanted;
  }
  return changes;
}

export function shadowSteps(account: string, present: string, changes: ShadowChanges, { date }: ShadowWishes): Step[] {
  const steps: Step[] = [];
  const { passwd = present } = changes;
  const isNew = isNewPassword(present, passwd);
  if (isNew) steps.push({ program: 'chpasswd', options: ['-e'], stdin: `${account}:${passwd}\n` });
  else if (passwd !== present) steps.push({ program: 'usermod', options: [isLocked(passwd) ? '-L' : '-U'], account });
  // A new password brings its own date, which a date that is asked for must then replace.
  const ageing = { ...changes, lstchg: isNew ? (date ?? undefined) : changes.lstchg };
  const options = optionsFrom(Object.fromEntries(AGEING.map(({ field, option }) => [option, ageing[field]])));
  return options.length > 0 ? [...steps, { program: 'chage', options, account }] : steps;
}

const isLocked = (passwd: string): boolean => passwd.startsWith('!');
/** What useradd and its kin leave for a user who has never had a password. */
const isUnset = (passwd: string): boolean => /^!+\*?$/.test(passwd);

/** Whether two fields differ in more than a lock. */
function isNewPassword(before: string, after: string): boolean {
  return before !== after && `!${before}` !== after && (before !== `!${after}` || after === '');
}

function wantedPassword(present: string, wishes: ShadowWishes): string {
  const { password, hash_password, enforce_password = true, empty_password } = wishes;
  if (empty_password) return '';
  if (!password || !(enforce_password || isUnset(present))) return present;
  if (!hash_password) {
    // The value is left out of the message, since it may be a password.
    if (/[:\p{Cc}]/u.test(password)) throw new BrineError('a password hash cannot hold a colon or a line break');
    return password;
  }
  const hash = present.replace(/^!+/, '');
  return hashLike(hash, password) === hash ? hash : hashPassword(password);
}

// Taking the lock off no password would let anybody in.
function withLock(passwd: string, lock: boolean | undefined): string {
  if (lock) return isLocked(passwd) ? passwd : `!${passwd}`;
  return lock === false && !isUnset(passwd) ? passwd.replace(/^!+/, '') : passwd;
}
