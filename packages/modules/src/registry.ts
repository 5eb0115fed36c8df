import type { DeclaredStateFunction, HostFunction } from '@brine/functions';
import { cmdFunctions } from './cmd/functions';
import { cmdStates } from './cmd/states';
import { absent } from './file/absent';
import { managed } from './file/managed';
import { moduleStates } from './module';
import { testFunctions, testStates } from './test';

export const hostFunctions: readonly HostFunction[] = [...cmdFunctions, ...testFunctions];

export const stateFunctions: readonly DeclaredStateFunction[] = [
  absent,
  managed,
  ...cmdStates,
  ...moduleStates,
  ...testStates,
];
