import { BrineError, encode, silentLogger, struct } from '@brine/core';
import fc from 'fast-check';
import * as z from 'zod/mini';
import { Channel, ConnectionLostError, OversizedMessageError } from './channel';
import { packFrame, unpackFrame } from './frame';
import { answer, hear, notice, request, routes } from './message';

const shout = request('shout', [struct({ text: z.string() }), 64], [z.string(), 32]);
const wink = notice('wink', z.int());

/** A channel whose peer is the test. */
function served(onShout = ({ text }) => text.toUpperCase()) {
  const [sent, heard, logged] = [[], [], []];
  const wire = { send: (bytes) => sent.push(unpackFrame(bytes)), close: jest.fn() };
  const channel = new Channel(wire, { ...silentLogger, error: (message) => logged.push(message) });
  const shouts = answer(shout, (body) => {
    heard.push(body);
    return onShout(body);
  });
  const winks = hear(wink, (body) => heard.push(body));
  channel.serve(routes(shouts, winks), null);
  return { channel, wire, sent, heard, logged };
}

function joined(onShout) {
  const client = new Channel({ send: (bytes) => server.channel.receive(bytes), close() {} }, silentLogger);
  const server = served(onShout);
  server.wire.send = (bytes) => client.receive(bytes);
  return { client, server };
}

const frame = (kind, name, body, serial = 1) => packFrame({ kind, serial, name, body: encode(body) });

describe('requests', () => {
  test('each gets its own answer, in whatever order they come', async () => {
    const release = new Map();
    const { client } = joined(({ text }) => new Promise((resolve) => release.set(text, () => resolve(`${text}!`))));
    const answers = Promise.all(['a', 'b'].map((text) => client.request(shout, { text })));
    release.get('b')();
    release.get('a')();
    expect(await answers).toEqual(['a!', 'b!']);
  });

  test.each([
    ['a fault in the input is only passed on', new BrineError('no'), []],
    ['a bug is also logged', new TypeError('no'), ["'shout' failed: no"]],
  ])('%s, and the channel stays open', async (_, error, logged) => {
    const { client, server } = joined(() => Promise.reject(error));
    await expect(client.request(shout, { text: 'a' })).rejects.toThrow('no');
    expect([client.isOpen, server.logged]).toEqual([true, logged]);
  });

  test('one that is too large is never sent, and an answer that is too large becomes a fault', async () => {
    const { client, server } = joined();
    await expect(client.request(shout, { text: 'a'.repeat(64) })).rejects.toBeInstanceOf(OversizedMessageError);
    expect(server.heard).toEqual([]);
    await expect(client.request(shout, { text: 'a'.repeat(40) })).rejects.toThrow('over its limit of 32');
    expect(await client.request(shout, { text: 'a' })).toBe('A');
  });

  test("those that wait, and all later ones, fail with the peer's reason for closing", async () => {
    const { client, server } = joined(() => new Promise(() => undefined));
    const waiting = client.request(shout, { text: 'a' });
    server.channel.close('closing time');
    await expect(waiting).rejects.toEqual(new ConnectionLostError('closing time'));
    await expect(client.request(shout, { text: 'b' })).rejects.toBeInstanceOf(ConnectionLostError);
    expect(await client.closed).toEqual({ reason: 'closing time', isPeerAtFault: false });
  });

  test('an answer of the wrong shape closes the channel and fails its request', async () => {
    const { channel, sent } = served();
    const asked = channel.request(shout, { text: 'a' });
    channel.receive(frame('reply', '', 7, sent[0].serial));
    await expect(asked).rejects.toThrow('a message was refused: the data has the wrong shape');
  });
});

describe('the gate', () => {
  const notMsgpack = packFrame({ kind: 'notice', serial: 0, name: 'wink', body: Buffer.of(0xdc, 0xff) });

  test.each([
    ['no bytes', Buffer.alloc(0), 'no valid header'],
    ['an unknown kind', Buffer.of(9, 0, 0, 0, 0, 0), 'no valid header'],
    ['a name that is cut short', Buffer.of(0, 0, 0, 0, 0, 9, 65), 'no valid header'],
    ['an unknown name', frame('request', 'constructor', null), "'constructor' is not a message"],
    ['a request sent as a notice', frame('notice', 'shout', { text: 'a' }), 'is not a message'],
    ['a notice sent as a request', frame('request', 'wink', 1), 'is not a message'],
    ['a body over its limit', frame('request', 'shout', { text: 'a'.repeat(64) }), 'over its limit of 64'],
    ['a field of the wrong type', frame('request', 'shout', { text: 1 }), "the field 'text'"],
    ['a body that is not msgpack', notMsgpack, 'not valid msgpack'],
    ['an answer to nothing', frame('reply', '', 'a'), 'answers no request'],
  ])('refuses %s, says why, and takes nothing more', async (_, bytes, why) => {
    const { channel, wire, sent, heard } = served();
    channel.receive(bytes);
    channel.receive(frame('notice', 'wink', 1));
    expect(await channel.closed).toEqual({ reason: expect.stringContaining(why), isPeerAtFault: true });
    expect(sent.map(({ kind, body }) => [kind, String(body)])).toEqual([['goodbye', expect.stringContaining(why)]]);
    expect(wire.close).toHaveBeenCalledTimes(1);
    expect(heard).toEqual([]);
  });

  test('hands on only the fields that the table names', () => {
    const { channel, heard } = served();
    channel.receive(frame('request', 'shout', { text: 'a', id: 'another' }));
    expect(heard).toEqual([{ text: 'a' }]);
  });

  test('admits only the routes that are served now', () => {
    const { channel, heard } = served();
    channel.receive(frame('notice', 'wink', 1));
    channel.serve(routes(), null);
    channel.receive(frame('notice', 'wink', 2));
    expect([heard, channel.isOpen]).toEqual([[1], false]);
  });

  test('bounds the requests that await their answers', async () => {
    const { channel, heard } = served(() => new Promise(() => undefined));
    for (let serial = 0; serial < 10_000; serial++) channel.receive(frame('request', 'shout', { text: '' }, serial));
    expect(heard).toHaveLength(8192);
    expect((await channel.closed).reason).toContain('too many requests');
  });

  test('whatever arrives, nothing is thrown, and a handler sees only what fits its schema', () => {
    const sound = fc.constantFrom(frame('request', 'shout', { text: 'hello' }), frame('notice', 'wink', 1000));
    const damaged = fc
      .tuple(sound, fc.nat(), fc.nat(255))
      .map(([bytes, at, byte]) => Buffer.from(bytes).fill(byte, at % bytes.length, (at % bytes.length) + 1));
    const anyBody = fc.uint8Array().map((body) => Buffer.concat([frame('notice', 'wink', 0).subarray(0, -1), body]));
    const noise = fc.uint8Array().map((bytes) => Buffer.from(bytes));
    const fates = new Set();
    const check = (bytes) => {
      const { channel, heard, logged } = served();
      channel.receive(bytes);
      fates.add(channel.isOpen);
      expect(logged).toEqual([]);
      expect(heard.map((body) => Number.isInteger(body) || typeof body.text === 'string')).toEqual(
        channel.isOpen ? [true] : [],
      );
    };
    fc.assert(fc.property(fc.oneof(damaged, anyBody, noise), check), { seed: 4506, numRuns: 2000 });
    expect(fates.size).toBe(2);
  });
});
