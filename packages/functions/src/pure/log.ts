import { str } from '@brine/core';
import { definePure, type PureFunction } from '../declare/define';
import { anything, required } from '../declare/parameters';

function logFunction(name: string, level: 'debug' | 'info' | 'warn' | 'error'): PureFunction {
  return definePure({
    name,
    summary: `Logs a message at the level ${level}, and returns True.`,
    parameters: { message: required(anything, 'What to log.') },
    run({ message }, { log }) {
      if (level === 'warn' || level === 'error' || log.isLevelEnabled(level)) log[level](str(message));
      return true;
    },
  });
}

export const logFunctions = [
  logFunction('log.debug', 'debug'),
  logFunction('log.info', 'info'),
  logFunction('log.warning', 'warn'),
  logFunction('log.error', 'error'),
  logFunction('log.critical', 'error'),
  logFunction('log.exception', 'error'),
];
