import { CUT_MARK } from '../errors';
import { repr } from '../values/print';

const SHORTEST_ENCODED = 6;
/** What is left of a secret that a message has cut. More than this is found without the mark. */
const CUT_LENGTHS = { least: 4, most: 39 };

const hex = (code: number, digits: number): string => code.toString(16).padStart(digits, '0');
const json = (text: string): string => JSON.stringify(text).slice(1, -1);
const unicodeEscape = (character: string): string => `\\u${hex(character.charCodeAt(0), 4)}`;
const asciiJson = (text: string): string => json(text).replace(/[^ -~]/g, unicodeEscape);
const percent = (character: string): string =>
  Buffer.from(character).toString('hex').toUpperCase().replace(/../g, '%$&');
const xml = (text: string): string => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

function yamlEscape(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  const [letter, digits] = code < 0x100 ? ['x', 2] : code < 0x10000 ? ['u', 4] : ['U', 8];
  return `\\${letter}${hex(code, digits).toUpperCase()}`;
}

/** Quoting that only adds quotes and backslashes, as the shell's does, needs no entry: the search skips those. */
const ESCAPES: readonly ((text: string) => string)[] = [
  json,
  asciiJson,
  (text) => asciiJson(text).replace(/[<>&']/g, unicodeEscape),
  (text) => json(text).replace(/[^ -~]/gu, yamlEscape),
  (text) => repr(text).slice(1, -1),
  (text) => text.replace(/[^\w.~-]/gu, percent),
  (text) => text.replace(/[^\w.~/-]/gu, percent),
  (text) => text.replace(/[^\w.~ -]/gu, percent),
  xml,
  (text) => xml(text).replaceAll('"', '&quot;').replaceAll("'", '&apos;'),
  (text) => xml(text).replaceAll('"', '&#34;').replaceAll("'", '&#39;'),
];

export function linesOf(secret: string): string[] {
  return secret.split('\n').map((line) => line.trim());
}

/** The ways in which programs commonly print a secret. */
export function formsOf(secret: string): Set<string> {
  const lines = linesOf(secret);
  // Where every line is long enough to be found alone, the whole would only repeat them.
  const texts = lines.every((line) => line.length >= SHORTEST_ENCODED) ? lines : [secret, ...lines];
  const escaped = texts.flatMap((text) => (/^[\w.-]*$/.test(text) ? [] : ESCAPES.map((escape) => escape(text))));
  const cut = lines.length === 1 ? cutForms(secret) : [];
  return new Set([...texts, ...escaped, ...cut, ...bytesOf(secret).flatMap(encodings)]);
}

/** A binary secret is held as Latin-1, and nothing tells it from text. */
function bytesOf(secret: string): Buffer[] {
  const mayBeBinary = /[\x80-\xff]/.test(secret) && !/[\u0100-\uffff]/.test(secret);
  return mayBeBinary ? [Buffer.from(secret), Buffer.from(secret, 'latin1')] : [Buffer.from(secret)];
}

function encodings(bytes: Buffer): string[] {
  // Within a longer text, a secret starts at any of three places in a group, and shares a digit with each neighbour.
  const embedded = [0, 1, 2].map((lead) =>
    Buffer.concat([Buffer.alloc(lead), bytes])
      .toString('base64')
      .slice(Math.ceil((lead * 4) / 3), Math.floor(((lead + bytes.length) * 4) / 3)),
  );
  const base64 = [bytes.toString('base64'), ...embedded];
  const raw = bytes.some((byte) => byte > 0x7f)
    ? [bytes.toString('latin1'), bytes.toString(), repr(bytes).slice(2, -1)]
    : [];
  return [...base64, ...base64.map((text) => text.replaceAll('/', '_')), ...raw].filter(
    ({ length }) => length >= SHORTEST_ENCODED,
  );
}

function cutForms(secret: string): string[] {
  const forms: string[] = [];
  for (let kept = CUT_LENGTHS.least; kept < secret.length && kept <= CUT_LENGTHS.most; kept++) {
    forms.push(secret.slice(0, kept) + CUT_MARK, CUT_MARK + secret.slice(-kept));
  }
  return forms;
}
