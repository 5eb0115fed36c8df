import { BrineError, type Value } from '@brine/core';
import { isUtf8 } from 'node:buffer';
import { asString, type Bound } from '../values/arguments';

type Encoding = 'utf8' | 'ascii' | 'latin1' | 'utf16le';

const ENCODINGS = new Map<string, Encoding>([
  ['utf8', 'utf8'],
  ['ascii', 'ascii'],
  ['usascii', 'ascii'],
  ['latin1', 'latin1'],
  ['iso88591', 'latin1'],
  ['utf16le', 'utf16le'],
]);
const BEYOND_ASCII = /[^\0-\x7f]/gu;
const BEYOND_LATIN1 = /[^\0-\xff]/gu;

export function encode(text: string, [name = 'utf-8', errors = 'strict']: Bound): Uint8Array {
  const encoding = encodingNamed(name);
  if (encoding === 'utf8' || encoding === 'utf16le') return Buffer.from(text, encoding);
  const unfit = encoding === 'ascii' ? BEYOND_ASCII : BEYOND_LATIN1;
  const fitting = text.replace(unfit, (character) =>
    standIn(errors, '?', `cannot encode '${character}' as ${encoding}`),
  );
  return Buffer.from(fitting, 'latin1');
}

export function decode(bytes: Uint8Array, [name = 'utf-8', errors = 'strict']: Bound): string {
  const encoding = encodingNamed(name);
  const substitute = () => standIn(errors, '\ufffd', `these bytes are not valid ${encoding}`);
  if (encoding === 'ascii') return Buffer.from(bytes).toString('latin1').replace(BEYOND_ASCII, substitute);
  const text = Buffer.from(bytes).toString(encoding);
  return encoding === 'utf8' && !isUtf8(bytes) ? text.replaceAll('\ufffd', substitute) : text;
}

function encodingNamed(value: Value): Encoding {
  const name = asString(value);
  const encoding = ENCODINGS.get(name.toLowerCase().replace(/[-_ ]/g, ''));
  if (!encoding) throw new BrineError(`the encoding '${name}' is not one of utf-8, ascii, latin-1 and utf-16-le`);
  return encoding;
}

function standIn(errors: Value, replacement: string, complaint: string): string {
  if (errors === 'ignore') return '';
  if (errors === 'replace') return replacement;
  throw new BrineError(complaint);
}
