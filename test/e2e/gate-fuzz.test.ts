import { decode, dict, encode, valueSchema } from '@brine/core';
import { awaitDecision, fromMinion, fromStranger, KeyPair } from '@brine/transport';
import fc from 'fast-check';
import { packFrame } from '../../packages/transport/src/channel/frame';
import { Fleet } from '../support/fleet';
import { announce, PlayedMinions } from '../support/played-minions';

// A line sends only sound fragments, so the test needs the socket under it.
let mockLatestDealer;
jest.mock('zeromq', () => {
  const zeromq = jest.requireActual('zeromq');
  function Dealer(options) {
    return (mockLatestDealer = new zeromq.Dealer(options));
  }
  return { ...zeromq, Dealer };
});

const jid = '20260101000000000000';
const call = { fun: 'test.ping', args: [], kwargs: {} };
const ofCompile = { jid, ticket: 1, functions: '', wantsLog: false };
const callback = { scope: 'a', caller: 'b', entry: 0, call: 0, prevRet: {}, grains: {}, pillar: {} };

/** A sound body for each message of the table. */
const SOUND = {
  greet: { protocol: 1 },
  hello: { id: 'fuzz', role: 'daemon', publicKey: new KeyPair().publicKey, proof: Buffer.alloc(80) },
  'await-decision': null,
  announce: { grains: { os: 'Debian' }, opts: { saltenv: 'base', renderer: 'jinja|yaml' } },
  report: { jids: [jid] },
  pillar: { pillarenv: 'base', pillarOverride: {} },
  compile: {
    ...ofCompile,
    request: { source: { kind: 'sls', names: ['a'] }, goal: 'catalog', exclude: [], test: true },
  },
  'compile-delayed': { ...ofCompile, request: callback },
  environments: null,
  manifest: { saltenv: 'base', knownDigest: '0'.repeat(64) },
  site: null,
  'file-chunk': { saltenv: 'base', path: 'a.sls', offset: 0 },
  take: { jid, pid: 1 },
  decline: { jid, reason: 'no', isForNow: false },
  register: { calls: [call], user: 'root' },
  'start-own': { call, user: 'root', schedule: 'nightly', metadata: {} },
  'end-own': { name: jid, started: { call, user: 'root' }, ending: { outcome: 'interrupted' } },
  progress: { jid, total: 1, results: [{ key: 'a', fields: { result: true } }] },
  'state-event': { jid, name: 'a', data: {} },
  event: { tag: 'app/deployed', data: {}, preload: {} },
  'read-mine': { expression: 'G@os:Debian', type: 'compound', names: ['a'], excludesAsker: false },
  'edit-mine': { put: [{ name: 'a', value: 1, audience: { expression: '*', type: null } }], remove: ['b'] },
  plan: jid,
  reveal: { jid, result: { value: true, retcode: 0 } },
  end: { jid, ending: { outcome: 'returned', result: { value: true, retcode: 0 } } },
};
const TABLE = [...Object.values(fromStranger), awaitDecision, ...Object.values(fromMinion)];

const awkward = fc.oneof(
  fc.constantFrom('', '..', '\0', '__proto__', 'x'.repeat(5000), -1, 2 ** 53 - 1, 2n ** 70n, NaN, Buffer.of(0)),
  fc.jsonValue({ maxDepth: 2 }),
);

/** `sound`, with one value somewhere inside it replaced. */
function spoilt(sound) {
  if (sound === null || typeof sound !== 'object' || Buffer.isBuffer(sound)) return awkward;
  const withField = (key) =>
    spoilt(sound[key]).map((value) =>
      Array.isArray(sound) ? sound.with(Number(key), value) : { ...sound, [key]: value },
    );
  return fc.oneof(awkward, ...Object.keys(sound).map(withField));
}

const messages = fc.oneof(
  ...TABLE.map((message) =>
    fc.record({
      message: fc.constant(message),
      body: fc.oneof(fc.constant(SOUND[message.name]), spoilt(SOUND[message.name])),
    }),
  ),
);
const noise = fc.uint8Array().map((bytes) => Buffer.from(bytes));
const frames = fc
  .tuple(messages, fc.constantFrom('request', 'notice', 'reply', 'fault', 'goodbye'), fc.nat(), fc.nat(255))
  .map(([{ message, body }, kind, at, byte]) => {
    const frame = packFrame({ kind, serial: 2 ** 31, name: message.name, body: encode(body) });
    return Buffer.concat([Buffer.of(0), frame.fill(byte, at % frame.length, (at % frame.length) + 1)]);
  });
const fragments = fc.oneof(
  noise.filter(({ length }) => length > 0),
  fc.tuple(fc.nat(3), noise).map(([kind, rest]) => Buffer.concat([Buffer.of(kind), rest])),
  fc.constantFrom(128 * 1024 + 1, 128 * 1024 + 2).map((size) => Buffer.alloc(size, 1)),
);
const inputs = fc.oneof(
  { weight: 4, arbitrary: messages },
  fc.record({ raw: frames }),
  fc.record({ raw: fragments }),
  fc.record({ raw: fc.array(noise, { minLength: 2, maxLength: 3 }) }),
);

let fleet, played;
const keys = new KeyPair();
beforeAll(async () => {
  fleet = await Fleet.create({ master: { auto_accept: false }, files: { 'salt/a.sls': 'a: test.nop' } });
  played = new PlayedMinions(fleet);
  await fleet.startMaster();
  await played.dial('accepted', keys);
  await fleet.run('salt-key', '-y', '-a', 'accepted');
});
afterEach(() => played.hangUp());
afterAll(() => fleet.remove());

/** Each stage of a connection: how to reach it, and the requests that may be answered there. */
const STAGES = [
  ['new', async () => played.stranger(), ['greet'], 40],
  ['greeted', () => after(played.stranger(), (channel) => channel.request(fromStranger.greet, SOUND.greet)), [], 40],
  ['pending', async () => (await played.dial('pending', keys)).channel, [], 40],
  ['denied', async () => (await played.dial('accepted')).channel, [], 20],
  ['accepted', acceptedChannel, Object.values(fromMinion).flatMap(({ name, reply }) => (reply ? [name] : [])), 300],
];

async function after(channel, step) {
  await step(channel);
  return channel;
}

async function acceptedChannel() {
  return after((await played.dial('accepted', keys)).channel, announce);
}

/** Resolves once the master has dealt with the input, with the name of the request that it answered, if any. */
async function deliver(channel, { raw, message, body }) {
  const unchecked = { ...message, limit: Infinity, reply: valueSchema };
  let answer;
  if (raw) await mockLatestDealer.send(raw);
  else if (message.reply)
    answer = channel.request(unchecked, body).then(
      () => message.name,
      () => undefined,
    );
  else channel.notify(unchecked, body);
  await channel.request(fromMinion.environments, null).catch(() => undefined);
  return answer;
}

test('there is a sound body for every message', () => {
  expect(TABLE.filter(({ name, body }) => !body.safeParse(decode(encode(SOUND[name]))).success)).toEqual([]);
});

test.each(STAGES)('a connection that is %s gets only its due, whatever it sends', async (_, reach, due, numRuns) => {
  const answered = new Set();
  let channel;
  const check = async (input) => {
    if (!channel?.isOpen) channel = await reach();
    answered.add(await deliver(channel, input));
    expect(fleet.daemon('master').stderr).not.toMatch(/internal error|'[a-z-]+' failed/);
  };
  await fc.assert(fc.asyncProperty(inputs, check), { seed: 4506, numRuns, endOnFailure: true });
  expect([...answered].filter((name) => name !== undefined && !due.includes(name))).toEqual([]);
  expect(answered.size).toBeGreaterThan(due.length / 2);
  expect(await announce(await acceptedChannel())).toEqual(dict());
});
