import { BrineError } from '@brine/core';
import { capability } from 'zeromq';
import { FRAGMENT_BYTES } from './line';

const CURVE_OVERHEAD_BYTES = 33;
const FRAGMENTS_QUEUED = 64;

/** A send never waits, so one full peer holds up no other, and nothing unsent keeps a process alive. */
export const SOCKET_OPTIONS = {
  sendTimeout: 0,
  linger: 0,
  maxMessageSize: FRAGMENT_BYTES + CURVE_OVERHEAD_BYTES,
  sendHighWaterMark: FRAGMENTS_QUEUED,
  receiveHighWaterMark: FRAGMENTS_QUEUED,
};

export function assertCapableZeromq(): void {
  if (!capability.curve || !capability.draft) {
    throw new BrineError("this build of ZeroMQ lacks CURVE or the draft API, and Brine's link needs both");
  }
}
