import { Duplex } from 'node:stream';
import { encode, silentLogger } from '@brine/core';
import fc from 'fast-check';
import * as z from 'zod/mini';
import { packFrame } from './frame';
import { hear, MAX_MESSAGE_BYTES, MIB, notice, routes } from './message';
import { channelOver } from './stream';

const say = notice('say', z.string(), MAX_MESSAGE_BYTES);

function listening(write = (_chunk, _encoding, done) => done()) {
  const stream = new Duplex({ read() {}, write });
  const channel = channelOver(stream, silentLogger);
  const heard = [];
  channel.serve(routes(hear(say, (text) => heard.push(text))), null);
  return { stream, channel, heard };
}

function lengthOf(count) {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(count);
  return bytes;
}

function onTheWire(text) {
  const frame = packFrame({ kind: 'notice', serial: 0, name: 'say', body: encode(text) });
  return Buffer.concat([lengthOf(frame.length), frame]);
}

test('each frame is written after its length', () => {
  const written = [];
  const { channel } = listening((chunk, _, done) => {
    written.push(chunk);
    done();
  });
  channel.notify(say, 'hi');
  expect(Buffer.concat(written)).toEqual(onTheWire('hi'));
});

test('messages arrive whole and in order, wherever the stream is cut', () => {
  const check = (texts, sizes) => {
    const { stream, heard } = listening();
    const bytes = Buffer.concat(texts.map(onTheWire));
    for (let start = 0, turn = 0; start < bytes.length; turn++) {
      stream.emit('data', bytes.subarray(start, (start += sizes[turn % sizes.length])));
    }
    expect(heard).toEqual(texts);
  };
  const sizes = fc.array(fc.integer({ min: 1, max: 60 }), { minLength: 1 });
  fc.assert(fc.property(fc.array(fc.string()), sizes, check), { seed: 4506, numRuns: 300 });
});

test('a length past the limit is refused before its bytes arrive, and costs no earlier message', async () => {
  const { stream, channel, heard } = listening();
  stream.push(Buffer.concat([onTheWire('first'), lengthOf(2 * MAX_MESSAGE_BYTES)]));
  expect(await channel.closed).toEqual({ reason: expect.stringContaining('it claims'), isPeerAtFault: true });
  expect(heard).toEqual(['first']);
});

test('a stream that ends in mid-frame closes the channel and delivers no part of it', async () => {
  const { stream, channel, heard } = listening();
  stream.emit('data', onTheWire('unfinished').subarray(0, -1));
  stream.destroy();
  expect(await channel.closed).toEqual({ reason: 'the connection closed', isPeerAtFault: false });
  expect(heard).toEqual([]);
});

test('a peer that never reads is dropped', async () => {
  const { stream, channel } = listening(() => undefined);
  Object.defineProperty(stream, 'writableLength', { value: 257 * MIB });
  channel.notify(say, 'one more');
  expect((await channel.closed).reason).toBe('it does not read what it is sent');
});
