import { BrineError, repr } from '@brine/core';
import { oneOf, optional, type Arguments, type ValueType } from '@brine/functions';

interface Encoding {
  /** Python's names for it, without their dashes. */
  readonly names: readonly string[];
  readonly encoding: BufferEncoding;
  readonly mark?: string;
  /** The characters that it has no bytes for. */
  readonly lacks?: RegExp;
}

const ENCODINGS: readonly Encoding[] = [
  { names: ['utf8'], encoding: 'utf8' },
  { names: ['utf8sig'], encoding: 'utf8', mark: '\ufeff' },
  { names: ['utf16'], encoding: 'utf16le', mark: '\ufeff' },
  { names: ['utf16le'], encoding: 'utf16le' },
  { names: ['latin1', 'iso88591'], encoding: 'latin1', lacks: /[\u0100-\u{10ffff}]/gu },
  { names: ['ascii', 'usascii'], encoding: 'latin1', lacks: /[\u0080-\u{10ffff}]/gu },
];

const encodingName: ValueType<Encoding> = {
  label: 'one of utf-8, utf-8-sig, utf-16, utf-16-le, latin-1, ascii',
  read(value) {
    const name = typeof value === 'string' ? value.toLowerCase().replace(/[-_]/g, '') : '';
    return ENCODINGS.find(({ names }) => names.includes(name));
  },
};

export const encodingParameters = {
  encoding: optional(encodingName, 'The encoding in which text is written. By default it is UTF-8.'),
  encoding_errors: optional(
    oneOf('strict', 'replace', 'ignore'),
    'What becomes of a character that it lacks.',
    'strict',
  ),
};

export function encodeText(text: string, args: Arguments<typeof encodingParameters>): Buffer {
  const { encoding, mark = '', lacks } = args.encoding ?? {};
  const standIn = (character: string): string => {
    if (args.encoding_errors === 'strict') throw new BrineError(`the encoding has no character ${repr(character)}`);
    return args.encoding_errors === 'replace' ? '?' : '';
  };
  return Buffer.from(mark + (lacks ? text.replace(lacks, standIn) : text), encoding);
}
