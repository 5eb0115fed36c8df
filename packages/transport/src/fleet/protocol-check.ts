import { BRINE_VERSION, BrineError, type Logger } from '@brine/core';
import { PROTOCOL_VERSION } from './messages';

const LOG_EVERY_MS = 60_000;

/** Turns away a minion that speaks another version of the protocol, and tells both sides which one to upgrade. */
export class ProtocolCheck {
  readonly #log: Logger;
  #loggedAt = -Infinity;

  constructor(log: Logger) {
    this.#log = log;
  }

  assertSpoken(protocol: number): void {
    if (protocol === PROTOCOL_VERSION) return;
    const fault =
      `the master (Brine ${BRINE_VERSION}) speaks version ${PROTOCOL_VERSION} of the protocol, and the minion ` +
      `${protocol}: upgrade the ${protocol > PROTOCOL_VERSION ? 'master' : 'minion'}`;
    // Such minions try again every few seconds, and any stranger can pass for one.
    if (performance.now() - this.#loggedAt >= LOG_EVERY_MS) {
      this.#loggedAt = performance.now();
      this.#log.warn(`turned a minion away, since ${fault}`);
    }
    throw new BrineError(fault);
  }
}
