import { accessSync, constants, type Stats } from 'node:fs';
import { dirname } from 'node:path';
import { errorCode } from '@brine/core';
import type { NeedsPlan } from '@brine/functions';
import type { Permissions } from '../host/replace-file';

type Prediction = NeedsPlan['pending'];

const isRoot = (): boolean => process.geteuid?.() === 0;

/** A prediction that the system's `denial`, if there is one, turns into that of a failure. */
export function unlessDenied(denial: string | undefined, prediction: Prediction): Prediction {
  return denial === undefined
    ? prediction
    : { ...prediction, expected: false, comment: `${prediction.comment}, but ${denial}` };
}

/** Why nothing can be made or removed at `path`. */
export function deniedEntry(path: string): string | undefined {
  try {
    accessSync(dirname(path), constants.W_OK);
    return undefined;
  } catch (error) {
    const code = errorCode(error);
    // A folder that is missing is something that the plan needs, which is another matter.
    return code === 'ENOENT' || code === 'ENOTDIR' ? undefined : `${dirname(path)} is not writable (${code ?? ''})`;
  }
}

/** Why a file cannot be given to this owner and group. */
export function deniedOwner({ uid, gid }: Permissions): string | undefined {
  const isOwn =
    (uid === undefined || uid === process.geteuid?.()) && (gid === undefined || process.getgroups?.().includes(gid));
  return isRoot() || isOwn ? undefined : 'only root can give a file to another user or group';
}

/** Why the permissions of a file that exists cannot be corrected. */
export function deniedCorrection(path: string, present: Stats, { uid, gid }: Permissions): string | undefined {
  if (!isRoot() && present.uid !== process.geteuid?.()) return `${path} belongs to another user`;
  return deniedOwner({ uid, gid: gid === present.gid ? undefined : gid });
}
