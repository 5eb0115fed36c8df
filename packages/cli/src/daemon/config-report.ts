import type { ConfigReport } from '@brine/config';
import { BrineError } from '@brine/core';
import { printable } from '@brine/output';
import { EXIT } from '../command';

export function assertNothingFatal({ fatal }: ConfigReport): void {
  if (fatal.length === 0) return;
  const heading = 'Brine does not honour these settings, and it would not be safe to go on without them:';
  throw new BrineError([heading, ...fatal].join('\n  '));
}

/** `--check-config`. Gives the exit code. */
export function printConfigReport({ warnings, fatal }: ConfigReport): number {
  const lines = [...fatal.map((finding) => `fatal: ${finding}`), ...warnings.map((finding) => `warning: ${finding}`)];
  const verdict = fatal.length > 0 ? 'The daemon would not start.' : 'The daemon can start with this config.';
  process.stdout.write(`${printable([...lines, verdict].join('\n'))}\n`);
  return fatal.length > 0 ? EXIT.failed : EXIT.ok;
}
