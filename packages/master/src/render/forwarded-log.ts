import type { Logger, LogLine } from '@brine/core';

const LONGEST_LOG_MESSAGE = 1_000_000;

/** The log of a child process, whose lines another process writes. */
export function loggerTo(write: (line: LogLine) => void, isDebugging: boolean): Logger {
  const at = (level: LogLine['level']) => (message: string) => {
    if (level !== 'debug' || isDebugging) write({ level, message: message.slice(0, LONGEST_LOG_MESSAGE) });
  };
  return {
    debug: at('debug'),
    info: at('info'),
    warn: at('warn'),
    error: at('error'),
    isLevelEnabled: (level) => level !== 'debug' || isDebugging,
  };
}
