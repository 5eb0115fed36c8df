import { parseArgs } from 'node:util';
import { BrineError, describeError } from '@brine/core';
import { splitWords } from '../cmd/words';
import type { ArchiveFormat } from './member';

/** Which members are extracted, and under what paths. */
export interface Layout {
  readonly strip: number;
  /** Globs for the members to extract. With none, all are. */
  readonly only: readonly string[];
  readonly excluded: readonly string[];
  /** Whether files lose their folders. */
  readonly isFlat: boolean;
}

export interface Options {
  readonly layout: Layout;
  readonly keepsOwners: boolean;
  readonly keepsModes: boolean;
}

export const WHOLE: Layout = { strip: 0, only: [], excluded: [], isFlat: false };

const SWITCH = { type: 'boolean' } as const;
const switches = (names: string) => Object.fromEntries(names.split(/\s+/).map((name) => [name, SWITCH]));

/** What Brine does anyway, as by telling the compression from the file itself. */
const IMPLIED_FOR_TAR = switches(`x v f z j J a p extract verbose gzip gunzip ungzip bzip2 xz zstd lzip auto-compress
  same-owner same-permissions preserve-permissions overwrite no-overwrite-dir keep-directory-symlink wildcards`);

/** Brine reads archives itself, so it takes those of tar's and unzip's options that it can honour, and refuses the rest. */
export function parseOptions(written: string | undefined, format: ArchiveFormat): Options {
  // In tar's old style, the first word is a cluster of letters with no dash.
  const args = splitWords(written ?? '').map((word, index) =>
    index === 0 ? word.replace(/^(?=[a-z]+$)/i, '-') : word,
  );
  try {
    return format === 'tar' ? tarOptions(args) : unzipOptions(args);
  } catch (cause) {
    const reason = describeError(cause).replace(/^Unknown option ('[^']*').*/s, 'Brine does not support $1');
    throw new BrineError(`the options '${written ?? ''}' cannot be used: ${reason}`, { cause });
  }
}

function tarOptions(args: string[]): Options {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      ...IMPLIED_FOR_TAR,
      'strip-components': { type: 'string' },
      strip: { type: 'string' },
      exclude: { type: 'string', multiple: true, default: [] },
      'no-same-owner': { type: 'boolean', short: 'o' },
      'no-same-permissions': SWITCH,
    },
  });
  const strip = values['strip-components'] ?? values.strip ?? '0';
  if (!/^\d+$/.test(strip)) throw new BrineError(`'${strip}' is not a number of components`);
  return {
    layout: { ...WHOLE, strip: Number(strip), only: positionals, excluded: values.exclude },
    keepsOwners: !values['no-same-owner'],
    keepsModes: !values['no-same-permissions'],
  };
}

function unzipOptions(args: string[]): Options {
  const { values } = parseArgs({ args, options: { o: SWITCH, q: SWITCH, j: SWITCH } });
  return { layout: { ...WHOLE, isFlat: values.j ?? false }, keepsOwners: false, keepsModes: true };
}
