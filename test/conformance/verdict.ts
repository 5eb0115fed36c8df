import { isDeepStrictEqual } from 'node:util';
import type { Case } from './case-file';
import type { Observation } from './observe';
import { formatOutcome, parseOutcome } from './outcome';

const TRANSCRIPT_TAIL = 3000;

export function reasonToSkip({ needsRoot }: Case): string | undefined {
  return needsRoot && process.getuid?.() !== 0 ? 'needs root' : undefined;
}

/** How what happened differs from what the case expects, or undefined when it passes. */
export function faultOf(subject: Case, { outcome, transcript }: Observation): string | undefined {
  const written = subject.sections.get('expect');
  if (written === undefined) return 'it has no expected result';
  const expected = parseOutcome(written);
  if (isDeepStrictEqual(outcome, expected)) return undefined;
  const fault =
    typeof outcome === 'string'
      ? `${outcome}\n`
      : `expected:\n${formatOutcome(expected)}got:\n${formatOutcome(outcome)}`;
  return fault + transcript.slice(-TRANSCRIPT_TAIL);
}
