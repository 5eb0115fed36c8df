import type { DeclaredStateFunction } from '@brine/functions';
import { gitConfigStates } from './config-states';
import { detached } from './detached';
import { latest } from './latest';
import { cloned, present } from './present';

export const gitStates: readonly DeclaredStateFunction[] = [cloned, detached, latest, present, ...gitConfigStates];
