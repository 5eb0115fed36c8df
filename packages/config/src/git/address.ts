import { unescape } from 'node:querystring';
import { isDict, isList, str, type Dict, type Value } from '@brine/core';

const WITH_USER = /^([a-z][\w+.-]*:\/\/)([^/]*)@(.*)$/is;
/** What may be a password that `splitAddress` could not tell from the rest, whatever the scheme. */
const LEFT_PASSWORD = /(?<=:\/\/)[^/@]*:.*@/s;
const CREDENTIAL = /^(gitfs_|git_pillar_)?(user|password|passphrase)$/;

export interface Login {
  readonly user: string;
  /** Absent where the address has only a name, which may be a token. */
  readonly password: string | undefined;
}

export function isHttp(url: string): boolean {
  return /^https?:\/\//i.test(url);
}

/** An address that is safe to show and to put on a command line, and the login that was written in it. */
export function splitAddress(written: string): { url: string; login?: Login } {
  const [, scheme, userInfo = '', rest = ''] = WITH_USER.exec(written) ?? [];
  if (scheme === undefined) return { url: written };
  const [user = '', ...password] = userInfo.split(':');
  // Over SSH the name says whose account it is, and a password in the address is never used.
  if (!isHttp(scheme)) return { url: `${scheme}${user}@${rest}` };
  const login = { user: unescape(user), password: password.length > 0 ? unescape(password.join(':')) : undefined };
  return { url: scheme + rest, login };
}

/** What is wrong with an address that has no login. It never quotes it, since a fault may leave a password in it. */
export function faultOfAddress(url: string): string | undefined {
  if (url === '') return 'the address is empty';
  if (url.startsWith('-')) return "the address begins with '-'";
  if (/[^ -~\xa0-\uffff]/.test(url)) return 'the address holds a control character';
  if (/^(ext|fd)::/.test(url)) return 'the address names a command, and not a repository';
  if (/^\S+\s+\S+(:\/\/|@)/.test(url)) return 'there is a word before the address';
  if (/\s(root|env)=/.test(url)) return 'root and env go in a list under the address, as in "- root: pillar"';
  if (LEFT_PASSWORD.test(url) || (isHttp(url) && !URL.canParse(url))) {
    return "the address is not a plain URL; in a password, write '/' as %2F";
  }
  return undefined;
}

/** The git settings among `values` as templates, minions and other processes may see them. */
export function withoutCredentials(values: Dict): Dict {
  const shown: Dict = new Map();
  for (const [key, value] of values) {
    if (typeof key === 'string' && /^(gitfs|git_pillar)_/.test(key)) shown.set(key, hidden(value, key));
    else if (key === 'ext_pillar' && isList(value)) shown.set(key, value.map(hiddenIfGit));
  }
  return shown;
}

function hiddenIfGit(entry: Value): Value {
  return isDict(entry) && entry.has('git') ? new Map(entry).set('git', hidden(entry.get('git') ?? null)) : entry;
}

function hidden(value: Value, name = ''): Value {
  if (CREDENTIAL.test(name)) return value === null || value === '' ? value : '<redacted>';
  if (isList(value)) return value.map((item) => hidden(item));
  if (isDict(value)) return new Map(Array.from(value, ([key, inner]) => [hidden(key), hidden(inner, str(key))]));
  if (typeof value !== 'string') return value;
  return value.replace(/[a-z][\w+.-]*:\/\/.*/is, (address) => {
    return splitAddress(address).url.replace(LEFT_PASSWORD, '<redacted>@');
  });
}
