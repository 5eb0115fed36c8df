import { describe } from '@jest/globals';
import { reasonAgainstUsing } from './missing-programs';

/** Tests that need these programs, or are skipped with the reason. In CI a skip is a failure. */
export function describeNeeding(programs: readonly string[], title: string, body: () => void): void {
  const reason = reasonAgainstUsing(programs);
  if (reason && process.env.CI === 'true') throw new Error(`in CI no test may be skipped, and this one ${reason}`);
  (reason ? describe.skip : describe)(reason ? `${title} (${reason})` : title, body);
}
