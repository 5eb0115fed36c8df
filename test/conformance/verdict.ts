import { isDeepStrictEqual } from 'node:util';
import type { Case } from './case-file';
import { NOT_YET_FILE } from './not-yet';
import type { Observation } from './observe';
import { formatOutcome, parseOutcome } from './outcome';

const TRANSCRIPT_TAIL = 3000;

export type Verdict = { readonly kind: 'passed' | 'not yet' } | { readonly kind: 'failed'; readonly reason: string };

export function reasonToSkip({ needsRoot }: Case): string | undefined {
  return needsRoot && process.getuid?.() !== 0 ? 'needs root' : undefined;
}

/** A listed case that passes is a failure, so that the list can only shrink. */
export function judge(subject: Case, { outcome, transcript }: Observation, isListed: boolean): Verdict {
  const written = subject.sections.get('expect');
  if (written === undefined) return { kind: 'failed', reason: 'it has no expected result' };
  const expected = parseOutcome(written);
  if (isDeepStrictEqual(outcome, expected)) {
    return isListed ? { kind: 'failed', reason: `it passes: take it out of ${NOT_YET_FILE}` } : { kind: 'passed' };
  }
  if (isListed) return { kind: 'not yet' };
  const fault =
    typeof outcome === 'string'
      ? `${outcome}\n`
      : `expected:\n${formatOutcome(expected)}got:\n${formatOutcome(outcome)}`;
  return { kind: 'failed', reason: fault + transcript.slice(-TRANSCRIPT_TAIL) };
}
