import type { ConfigReport } from '@brine/config';
import { BrineError } from '@brine/core';

export function assertNothingFatal({ fatal }: ConfigReport): void {
  if (fatal.length === 0) return;
  const heading = 'Brine does not honour these settings, and it would not be safe to go on without them:';
  throw new BrineError([heading, ...fatal].join('\n  '));
}
