import type { LogLevel } from '@brine/core';

/** The names that `-l` and the `log_level` settings take, each with the level that it stands for. */
export const SALT_LOG_LEVELS = {
  all: 'trace',
  garbage: 'trace',
  trace: 'trace',
  debug: 'debug',
  profile: 'info',
  info: 'info',
  warning: 'warn',
  warn: 'warn',
  error: 'error',
  critical: 'fatal',
  quiet: 'silent',
} as const satisfies Record<string, LogLevel>;

/** The level behind one of Salt's names, in any letter case. */
export function logLevelNamed(name: string): LogLevel | undefined {
  return Object.entries(SALT_LOG_LEVELS).find(([known]) => known === name.toLowerCase())?.[1];
}
