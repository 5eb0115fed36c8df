import { BrineError } from '@brine/core';
import { capability } from 'zeromq';
import { MAX_HEADER_BYTES } from '../channel/frame';
import { MAX_MESSAGE_BYTES } from '../channel/message';

const CURVE_OVERHEAD_BYTES = 33;

/** A send never waits, so one full peer holds up no other, and nothing unsent keeps a process alive. */
export const SOCKET_OPTIONS = {
  sendTimeout: 0,
  linger: 0,
  maxMessageSize: MAX_MESSAGE_BYTES + MAX_HEADER_BYTES + CURVE_OVERHEAD_BYTES,
};

/** How often a minion gives a sign of life, and how many it may miss before either side gives the link up. */
export const BEAT_MS = 10_000;
export const MISSED_BEATS = 3;

export function assertCapableZeromq(): void {
  if (!capability.curve || !capability.draft) {
    throw new BrineError("this build of ZeroMQ lacks CURVE or the draft API, and Brine's link needs both");
  }
}
