import type { Duplex } from 'node:stream';
import { describeError, type Logger } from '@brine/core';
import { Channel } from './channel';
import { MAX_HEADER_BYTES } from './frame';
import { MAX_MESSAGE_BYTES, MIB } from './message';

const LENGTH_BYTES = 4;
const MAX_UNREAD_BYTES = 256 * MIB;

/**
 * A channel over a Unix socket or a pipe, on which each frame follows its length. With `gathers`, the frames of one tick
 * leave in one write, which does not suit a sender that may spin or die right after sending.
 */
export function channelOver(stream: Duplex, log: Logger, { gathers = false } = {}): Channel {
  const channel: Channel = new Channel(
    {
      send(frame) {
        if (stream.writableLength > MAX_UNREAD_BYTES) {
          stream.destroy(new Error('it does not read what it is sent'));
          return;
        }
        const length = Buffer.allocUnsafe(LENGTH_BYTES);
        length.writeUInt32BE(frame.length);
        stream.cork();
        stream.write(length);
        stream.write(frame);
        if (gathers) process.nextTick(() => stream.uncork());
        else stream.uncork();
      },
      unsentBytes: () => stream.writableLength,
      drained: () => drainOf(stream),
      close: () => stream.end(() => stream.destroy()),
    },
    log,
  );
  stream.on('data', frameSplitter(channel));
  stream.on('error', (error) => channel.lose(describeError(error)));
  stream.on('close', () => channel.lose('the connection closed'));
  return channel;
}

function drainOf(stream: Duplex): Promise<void> {
  return new Promise((resolve) => {
    const done = (): void => {
      stream.off('drain', done).off('close', done);
      resolve();
    };
    if (stream.writableNeedDrain) stream.on('drain', done).on('close', done);
    else resolve();
  });
}

function frameSplitter(channel: Channel): (chunk: Buffer) => void {
  let chunks: Buffer[] = [];
  let held = 0;
  let needed = LENGTH_BYTES;
  return (chunk) => {
    if (!channel.isOpen) return;
    chunks.push(chunk);
    held += chunk.length;
    if (held < needed) return;

    let bytes = chunks.length === 1 ? chunk : Buffer.concat(chunks, held);
    for (;;) {
      needed = LENGTH_BYTES + (bytes.length < LENGTH_BYTES ? 0 : bytes.readUInt32BE());
      if (bytes.length < needed) break;
      channel.receive(bytes.subarray(LENGTH_BYTES, needed));
      bytes = bytes.subarray(needed);
    }
    if (needed > LENGTH_BYTES + MAX_HEADER_BYTES + MAX_MESSAGE_BYTES) channel.refuse(`it claims ${needed} bytes`);
    chunks = bytes.length > 0 ? [bytes] : [];
    held = bytes.length;
  };
}
