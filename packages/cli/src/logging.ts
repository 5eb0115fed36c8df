import { logLevelNamed, SALT_LOG_LEVELS } from '@brine/config';
import type { LogLevel } from '@brine/core';
import { printable } from '@brine/output';
import { InvalidArgumentError, Option } from 'commander';

export function logLevelOption(flags = '-l, --log-level <level>', description = 'how much to log'): Option {
  return new Option(flags, description).argParser((name): LogLevel => {
    const level = logLevelNamed(name);
    if (level) return level;
    throw new InvalidArgumentError(`It must be one of ${Object.keys(SALT_LOG_LEVELS).join(', ')}.`);
  });
}

/** A message's later lines are indented, so text inside one cannot pass for another message. */
export function logToStandardError(level: string, message: string): void {
  const label = (level === 'warn' ? 'warning' : level).toUpperCase().padEnd(8);
  process.stderr.write(`[${label}] ${printable(message).replaceAll('\n', '\n    ')}\n`);
}
