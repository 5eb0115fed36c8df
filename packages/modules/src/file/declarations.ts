import type { DeclaredStateFunction, HostFunction } from '@brine/functions';
import { absent } from './absent';
import { accumulated } from './accumulated';
import { append, prepend } from './append';
import { backupFunctions } from './backups';
import { blockreplace, blockreplaceFunction } from './blockreplace';
import { comment, commentFunctions, uncomment } from './comment';
import { copy, rename } from './copy';
import { decode } from './decode';
import { directory } from './directory';
import { find } from './find';
import { hardlink } from './hardlink';
import { keyvalue } from './keyvalue';
import { line, lineFunction } from './line';
import { managed } from './managed';
import { patch } from './patch';
import { filePathFunctions } from './path-functions';
import { filePermissionFunctions } from './permission-functions';
import { exists, missing } from './presence';
import { fileReadFunctions } from './read-functions';
import { replace, replaceFunction } from './replace';
import { serialize } from './serialize';
import { fileStatFunctions } from './stat-functions';
import { symlink } from './symlink';
import { tidied } from './tidied';
import { touch, touchFunction } from './touch';
import { fileWriteFunctions } from './write-functions';

export const fileStates: readonly DeclaredStateFunction[] = [
  ...[managed, serialize, decode, accumulated],
  ...[append, prepend, replace, line, blockreplace, comment, uncomment, keyvalue, patch],
  ...[directory, symlink, hardlink, copy, rename, touch, absent, tidied, exists, missing],
];

export const fileFunctions: readonly HostFunction[] = [
  ...[blockreplaceFunction, lineFunction, replaceFunction, touchFunction, find],
  ...backupFunctions,
  ...commentFunctions,
  ...filePathFunctions,
  ...filePermissionFunctions,
  ...fileReadFunctions,
  ...fileStatFunctions,
  ...fileWriteFunctions,
];
