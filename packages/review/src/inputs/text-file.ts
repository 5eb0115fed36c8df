import { readFileSync, statSync } from 'node:fs';
import { getSystemErrorMap } from 'node:util';
import { BrineError, describeError, errorCode } from '@brine/core';
import { decodeText } from '@brine/formats';

const LARGEST_MB = 256;

export const LARGEST_FILE = LARGEST_MB * 2 ** 20;

/** A file that the operator named. `what` says what it is for, as in "the minions file". */
export function readNamedFile(path: string, what: string): string {
  let bytes: Buffer;
  try {
    if (statSync(path).size > LARGEST_FILE)
      throw new BrineError(`it is over the limit of ${LARGEST_MB} MB, so take the fleet in parts`);
    bytes = readFileSync(path);
  } catch (cause) {
    const known = [...getSystemErrorMap().values()].find(([name]) => name === errorCode(cause));
    throw new BrineError(`cannot read ${what} ${path}: ${known?.[1] ?? describeError(cause)}`, { cause });
  }
  return decodeText(bytes, path);
}

/** A character for each byte, so that any two files can be compared. */
export function textIfAny(path: string): string | undefined {
  try {
    return readFileSync(path, 'latin1');
  } catch {
    return undefined;
  }
}
