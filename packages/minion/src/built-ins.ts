import { pureFunctions, type DeclaredFunction } from '@brine/functions';
import { hostFunctions } from '@brine/modules';
import type { MinionContext } from './context';
import { minionFunctions } from './functions';

/** Every execution function of Brine's own. Of two with one name, the later wins. */
export const builtInFunctions: readonly DeclaredFunction<MinionContext>[] = [
  ...pureFunctions,
  ...hostFunctions,
  ...minionFunctions,
];
