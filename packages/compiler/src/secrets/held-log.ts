import type { Logger } from '@brine/core';

/**
 * A log for a pillar with values that `secret_pillar` marks. Which those are is known only once it is whole, so messages
 * wait until then. It asks for no rendered text, which may hold such values of other minions that were merged away.
 */
export class HeldLog {
  readonly #held: (() => void)[] = [];

  holding(log: Logger): Logger {
    const at = (level: 'debug' | 'info' | 'warn' | 'error') => (message: string) => {
      this.#held.push(() => log[level](message));
    };
    const isLevelEnabled: Logger['isLevelEnabled'] = (level) => level !== 'debug' && log.isLevelEnabled(level);
    return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error'), isLevelEnabled };
  }

  release(): void {
    for (const write of this.#held.splice(0)) write();
  }
}
