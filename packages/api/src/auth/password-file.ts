import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { PasswordFile } from '@brine/config';
import type { Logger } from '@brine/core';
import { decodeText } from '@brine/formats';
import { hashLike } from '@brine/modules';
import apacheMd5 from 'apache-md5';
import { compare } from 'bcryptjs';
import { isSameText } from './same-text';

const BCRYPT = /^\$2[aby]\$\d\d\$[./A-Za-z0-9]{53}$/;
const FROM_HTPASSWD = /^(\$(2[aby]|apr1|[156])\$.+\$|\{SHA\})/;

/** The file is read for each login, so an edit counts at once. */
export async function isInPasswordFile(
  file: PasswordFile,
  name: string,
  password: string,
  log: Logger,
): Promise<boolean> {
  const entries = entriesOf(file, decodeText(await readFile(file.filename), file.filename));
  const own = entries.find((entry) => entry.name === name);
  // Someone else's hash stands in for a user who is not there, or the time taken would tell who is.
  const { hash = '' } = own ?? entries[0] ?? {};
  const isRight = await matches(file, name, password, hash);
  if (own && isRight === undefined) log.error(`${file.filename}:${own.line}: ${describeMisfit(file, hash)}`);
  return own !== undefined && isRight === true;
}

function describeMisfit({ filetype, hashtype }: PasswordFile, hash: string): string {
  if (filetype === 'htpasswd') return 'Brine cannot check a hash of this kind; set the password with htpasswd -B';
  if (FROM_HTPASSWD.test(hash)) return 'this hash needs ^filetype: htpasswd';
  return `this is not a digest of the type ${filetype === 'text' ? hashtype : 'md5'}`;
}

function entriesOf({ filetype, field_separator, username_field, password_field, realm }: PasswordFile, text: string) {
  return text.split(/\r\n?|\n/).flatMap((written, index) => {
    const fields = written.trim().split(filetype === 'text' ? field_separator : ':');
    const columns = { text: [username_field, password_field], htpasswd: [1, 2], htdigest: [1, 3] }[filetype];
    const [name, hash] = columns.map((column) => fields[column - 1]);
    const isEntry = !written.trimStart().startsWith('#') && (filetype !== 'htdigest' || fields[1] === realm);
    return isEntry && name && hash ? { name, hash, line: index + 1 } : [];
  });
}

/** Undefined for a hash that is not of the kind that the settings name. */
async function matches(file: PasswordFile, name: string, password: string, hash: string): Promise<boolean | undefined> {
  const isDigestOf = (text: string, type: string) => {
    const [digest, written] = [createHash(type).update(text).digest('hex'), hash.trim().toLowerCase()];
    return digest.length === written.length ? isSameText(digest, written) : undefined;
  };
  switch (file.filetype) {
    case 'text':
      if (file.hashtype !== 'plaintext') return isDigestOf(password, file.hashtype);
      // Or the hash itself would be the password.
      return FROM_HTPASSWD.test(hash) ? undefined : isSameText(password, hash);
    case 'htdigest':
      return isDigestOf(`${name}:${file.realm ?? ''}:${password}`, 'md5');
    case 'htpasswd':
      return matchesApacheHash(password, hash.trim());
  }
}

async function matchesApacheHash(password: string, hash: string): Promise<boolean | undefined> {
  if (BCRYPT.test(hash)) return compare(password, hash);
  if (hash.startsWith('{SHA}')) return isSameText(`{SHA}${createHash('sha1').update(password).digest('base64')}`, hash);
  // That library takes each character for a byte.
  if (/^\$(apr)?1\$/.test(hash)) return isSameText(apacheMd5(Buffer.from(password).toString('latin1'), hash), hash);
  const like = hashLike(hash, password);
  return like === undefined ? undefined : isSameText(like, hash);
}
