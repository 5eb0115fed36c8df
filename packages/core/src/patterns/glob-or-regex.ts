import { matchesGlob } from './glob';
import { Pattern } from './pattern';
import { PatternError } from './scanner';

/** How Salt matches an entry of an allow or deny list. */
export function matchesGlobOrRegex(expression: string, text: string): boolean {
  try {
    return matchesGlob(expression, text) || new Pattern(`\\A${expression}\\Z`).match(text) !== undefined;
  } catch (error) {
    // Many a glob is no regex at all.
    if (error instanceof PatternError) return false;
    throw error;
  }
}
