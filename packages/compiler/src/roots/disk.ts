import { statSync, type BigIntStats } from 'node:fs';
import { BrineError, describeError, errorCode } from '@brine/core';

const MEANS_ABSENT = new Set<string | undefined>(['ENOENT', 'ENOTDIR', 'ELOOP', 'ENAMETOOLONG']);

/** Above this size a file is read without blocking. */
export const SMALL_FILE_BYTES = 1024 * 1024;

/** What `look` finds at `path`, or undefined if nothing is there. */
export function ifPresent<T>(path: string, look: () => T): T | undefined {
  try {
    return look();
  } catch (error) {
    throwUnlessAbsent(path, error);
    return undefined;
  }
}

export async function whenPresent<T>(path: string, looking: Promise<T>): Promise<T | undefined> {
  try {
    return await looking;
  } catch (error) {
    throwUnlessAbsent(path, error);
    return undefined;
  }
}

export function statOf(path: string): BigIntStats | undefined {
  return ifPresent(path, () => statSync(path, { bigint: true, throwIfNoEntry: false }));
}

// A file that cannot be read must not pass for a missing one, or a later root or source would stand in for it.
function throwUnlessAbsent(path: string, error: unknown): void {
  if (MEANS_ABSENT.has(errorCode(error))) return;
  throw new BrineError(`cannot read ${path}: ${describeError(error)}`, { cause: error });
}
