import type { DeclaredStateFunction, HostFunction } from '@brine/functions';
import { absent } from './absent';
import { accumulated } from './accumulated';
import { backupFunctions } from './backups';
import { directory } from './directory';
import { managed } from './managed';
import { fileReadFunctions } from './read-functions';
import { fileStatFunctions } from './stat-functions';

export const fileStates: readonly DeclaredStateFunction[] = [absent, accumulated, directory, managed];

export const fileFunctions: readonly HostFunction[] = [...backupFunctions, ...fileReadFunctions, ...fileStatFunctions];
