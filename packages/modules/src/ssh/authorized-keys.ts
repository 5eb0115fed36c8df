import { BrineError, repr } from '@brine/core';
import { BASE64, KEY_TYPE } from './keys';

/** One line of authorized_keys. */
export interface AuthorizedKey {
  readonly options: readonly string[];
  readonly enc: string;
  readonly key: string;
  readonly comment: string;
}

const QUOTED = String.raw`"(?:\\"|\\(?!")|[^"\\])*"`;
const LINE = new RegExp(String.raw`^(?:((?:[^\s"#]|${QUOTED})+)\s+)??(${KEY_TYPE})\s+(${BASE64})(?:\s+(.*))?$`, 's');
const OPTION = new RegExp(`(?:[^,"]|${QUOTED})+`, 'g');

export function parseKeyLine(line: string): AuthorizedKey | undefined {
  const [, options = '', enc, key, comment = ''] = LINE.exec(line.trim()) ?? [];
  return enc && key ? { options: options.match(OPTION) ?? [], enc, key, comment } : undefined;
}

export function formatKeyLine({ options, enc, key, comment }: AuthorizedKey): string {
  return `${options.length > 0 ? `${options.join(',')} ` : ''}${enc} ${key} ${comment}`;
}

/** A key as a tree gives it: a whole line, or the key alone, with `usual` for what it leaves out. */
export function keyFrom(written: string, usual: Omit<AuthorizedKey, 'key'>): AuthorizedKey {
  const whole = parseKeyLine(written);
  const [, key = '', comment = ''] = /^(\S*)\s*(.*)$/s.exec(written.trim()) ?? [];
  const given = whole ?? { options: [], enc: usual.enc, key, comment };
  const line = formatKeyLine({
    ...given,
    options: given.options.length > 0 ? given.options : usual.options,
    comment: given.comment || usual.comment,
  }).trim();
  if (/[\n\r\0]/.test(written.trim() + line))
    throw new BrineError('a key, with its options and comment, must be one line');
  const read = parseKeyLine(line);
  if (read?.key === given.key && read.key.length % 4 === 0) return read;
  throw new BrineError(`${repr(line)} is not a valid public key: check its Base64, and the quotes in its options`);
}

/** Only the key of what `keyFrom` takes, valid or not. */
export function bareKey(written: string): string {
  return parseKeyLine(written)?.key ?? written.trim().replace(/\s.*/s, '');
}

/** The keys that a source lists. */
export function keysIn(lines: readonly string[], source: string, options: readonly string[]): AuthorizedKey[] {
  const keys = lines.flatMap((line, index) => {
    if (/^\s*(#|$)/.test(line)) return [];
    const { enc } = parseKeyLine(line) ?? {};
    if (enc === undefined) throw new BrineError(`line ${index + 1} of ${source} is not a public key`);
    return [keyFrom(line, { enc, options, comment: '' })];
  });
  if (keys.length === 0) throw new BrineError(`there is no key in ${source}`);
  return keys;
}

export interface Revised {
  readonly lines: readonly string[];
  readonly added: readonly string[];
  readonly updated: readonly string[];
  readonly removed: readonly string[];
}

/** Adds or corrects the `wanted` keys, and takes out the others that `isUnwanted` picks. */
export function reviseKeys(
  present: readonly string[],
  wanted: readonly AuthorizedKey[],
  isUnwanted: (key: string) => boolean = () => false,
): Revised {
  const wantedLines = new Map(wanted.map((entry) => [entry.key, formatKeyLine(entry)]));
  const toAdd = new Map(wantedLines);
  const updated: string[] = [];
  const removed: string[] = [];
  const lines = present.flatMap((line) => {
    const entry = parseKeyLine(line);
    if (!entry) return [line];
    const right = wantedLines.get(entry.key);
    toAdd.delete(entry.key);
    if (right === undefined ? !isUnwanted(entry.key) : right === formatKeyLine(entry)) return [line];
    (right === undefined ? removed : updated).push(entry.key);
    return right ?? [];
  });
  return { lines: [...lines, ...toAdd.values()], added: [...toAdd.keys()], updated, removed };
}
