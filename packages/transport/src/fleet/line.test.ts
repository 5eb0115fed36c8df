import { setImmediate as nextTurn } from 'node:timers/promises';
import { bytesSchema, silentLogger } from '@brine/core';
import fc from 'fast-check';
import { hear, KIB, MAX_MESSAGE_BYTES, MIB, notice, routes } from '../channel/message';
import { FRAGMENT_BYTES, Line } from './line';

const parcel = notice('parcel', bytesSchema, MAX_MESSAGE_BYTES);
const failure = (code) => Object.assign(new Error(code), { code });

/** Two lines whose ends are joined. `way.fault` is what each send fails with, while it is set. */
function joined(limit = parcel.limit) {
  const [fragments, heard, way] = [[], [], {}];
  const receiver = new Line({ send: async () => undefined, close() {} }, silentLogger);
  receiver.channel.serve(routes(hear({ ...parcel, limit }, (bytes) => heard.push(bytes))), null);
  const send = async (fragment) => {
    if (way.fault) throw way.fault;
    fragments.push(fragment);
    receiver.receive(fragment);
  };
  return { sender: new Line({ send, close() {} }, silentLogger), receiver, fragments, heard, way };
}

test('frames of any size arrive whole and in order, in fragments of a bounded size', async () => {
  const nearEdge = fc.tuple(fc.nat(3), fc.integer({ min: -20, max: 2 })).map(([n, off]) => n * 128 * KIB + off);
  const check = async (sizes) => {
    const { sender, fragments, heard } = joined();
    const sent = sizes.map((size, index) => Buffer.alloc(Math.max(size, 0), `${index}ab`));
    for (const bytes of sent) sender.channel.notify(parcel, bytes);
    await nextTurn();
    expect(sent.map((bytes, index) => bytes.equals(heard[index]))).not.toContain(false);
    expect(fragments.filter(({ length }) => length > FRAGMENT_BYTES)).toEqual([]);
  };
  await fc.assert(fc.asyncProperty(fc.array(nearEdge, { maxLength: 4 }), check), { seed: 4506, numRuns: 100 });
});

test('what a full peer cannot take waits in order, and counts as congestion', async () => {
  const { sender, heard, way } = joined();
  way.fault = failure('EAGAIN');
  for (const size of [2 * MIB, 1]) sender.channel.notify(parcel, Buffer.alloc(size));
  await nextTurn();
  expect([heard.length, sender.channel.isCongested]).toEqual([0, true]);
  way.fault = undefined;
  await sender.channel.drained();
  expect([heard.map(({ length }) => length), sender.channel.unsentBytes]).toEqual([[2 * MIB, 1], 0]);
});

test('a peer that never reads is dropped, which frees whoever waits for it', async () => {
  const { sender, way } = joined();
  way.fault = failure('EAGAIN');
  sender.channel.notify(parcel, Buffer.alloc(50 * MIB));
  const waiting = sender.channel.drained();
  sender.channel.notify(parcel, Buffer.alloc(50 * MIB));
  expect((await sender.channel.closed).reason).toBe('it does not read what it is sent');
  await waiting;
});

test('a peer that has gone closes the channel', async () => {
  const { sender, way } = joined();
  way.fault = failure('EHOSTUNREACH');
  sender.channel.notify(parcel, Buffer.of(1));
  expect(await sender.channel.closed).toEqual({ reason: 'EHOSTUNREACH', isPeerAtFault: false });
});

test.each([
  ['no bytes', [Buffer.alloc(0)], 'no fragment'],
  ['an unknown kind', [Buffer.of(3, 0)], 'no fragment'],
  ['a short one that promises more', [Buffer.of(1, 0)], 'no fragment'],
  ['more than any message may take', Array(2).fill(Buffer.alloc(FRAGMENT_BYTES, 1)), 'larger than any'],
])('a fragment with %s is refused', async (_, fragments, why) => {
  const { receiver } = joined(200 * KIB);
  for (const fragment of fragments) receiver.receive(fragment);
  expect(await receiver.channel.closed).toEqual({ reason: expect.stringContaining(why), isPeerAtFault: true });
});

test('a line closes at the fourth pulse without a sign of life, and a pulse or a part of a frame is one', async () => {
  const { sender, receiver } = joined();
  const pulseThrice = () => [1, 2, 3].forEach(() => receiver.pulse());
  pulseThrice();
  sender.pulse();
  pulseThrice();
  receiver.receive(Buffer.alloc(FRAGMENT_BYTES, 1));
  pulseThrice();
  expect(receiver.channel.isOpen).toBe(true);
  receiver.pulse();
  expect((await receiver.channel.closed).reason).toBe('the link went silent');
});
