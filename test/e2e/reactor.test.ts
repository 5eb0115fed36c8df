import fs from 'node:fs';
import path from 'node:path';
import { fromPlain } from '@brine/core';
import { fromMinion } from '@brine/transport';
import { hearEvents } from '../support/event-log';
import { Fleet } from '../support/fleet';
import { PlayedMinions } from '../support/played-minions';
import { waitFor } from '../support/wait';

const page = fs.readFileSync(path.join(__dirname, '../../docs/reactor.md'), 'utf8');
const [setting, example] = [...page.matchAll(/^```\w+\n(.*?)^```/gms)].map(([, text]) => text);

let fleet, played, sender, listener;
const events = [];
beforeAll(async () => {
  fleet = await Fleet.create({ master: { reactor_loop_limit: 3, reactor_worker_hwm: 40 } });
  fleet.write({
    'master/master.d/reactor.conf': `${setting}  - 'bad/path': [relative.sls]
  - just a word
  - 'try/*': ${fleet.path('reactions/*.sls')}
  - 'salt/reactor/failed': salt://reactor/missing.sls
  - 'salt/job/*/ret/*': salt://reactor/returns.sls
`,
    'salt/reactor/deploy.sls': example,
    'salt/reactor/returns.sls': "{% if data.fun == 'test.true' %}again: {local.test.true: [tgt: web1]}{% endif %}",
    'salt/app.sls': 'show: {test.show_notification: [text: {{ pillar.version | json }}]}',
    'salt/ring.sls': 'ring: {salt.function: [name: event.send, tgt: web1, arg: [try/ring]]}',
  });
  await fleet.startMaster();
  await fleet.startMinions({ web1: {} });
  listener = await hearEvents(fleet, '*', (tag, data) => events.push({ ...data, heardAs: tag }));
  played = new PlayedMinions(fleet);
  sender = await played.join('db1');
});
afterAll(async () => {
  played.hangUp();
  listener.lose('the test has ended');
  await fleet.remove();
});
beforeEach(() => events.splice(0));

const send = (tag, data = {}) => sender.request(fromMinion.event, { tag, data: fromPlain(data) });
const heard = (pattern) => events.filter(({ heardAs }) => pattern.test(heardAs));
const awaitEvents = (pattern, count = 1) =>
  waitFor(`${count} of ${pattern}`, () => heard(pattern).length >= count && heard(pattern));
const RETURN = /^salt\/job\/.*\/ret\//;
const FAILED = /^salt\/reactor\/failed/;

function react(text, data) {
  fleet.write({ 'reactions/a.sls': text });
  return send('try/it', data);
}

test('bad entries are named with their place, at start and by --check-config', async () => {
  const { stdout } = await fleet.run('salt-master', '--check-config');
  for (const text of [stdout, fleet.daemon('master').stderr]) {
    expect(text).toMatch(/reactor.conf:4: this reactor entry is not used: .*'relative.sls'/);
    expect(text).toMatch(/reactor.conf:5: this reactor entry is not used: .*'just a word'/);
    expect(text).toContain('reactor.conf:7: the reaction file salt://reactor/missing.sls does not exist');
    expect(text).not.toContain('returns.sls');
  }
});

test("the page's example runs, its job says what started it, and data is not rendered again", async () => {
  const version = '{{ 6 * 7 }}\nx: {% raw %}';
  await fleet.salt('web1', 'event.send', 'myco/deploy/app', JSON.stringify({ version }));
  await awaitEvents(/^myco\/deploying/);
  const { jid, return: states } = (await awaitEvents(RETURN, 2)).find(({ fun }) => fun === 'state.apply');
  expect(Object.values(states)).toMatchObject([{ comment: version }]);
  expect(await fleet.json('salt-run', 'jobs.list_job', jid)).toMatchObject({
    User: 'Reactor',
    StartedBy: 'the reaction reactor/deploy.sls:deploy to myco/deploy/app',
  });
});

test('the older style works, and a word from the event never becomes a named argument', async () => {
  const local = '{cmd.test.arg: [tgt: [web1], arg: [a, b=1, {{ data.data.word | json }}], kwarg: {c: {{ tag }} }]}';
  const runners =
    'b: {runner.event.send: [tag: old/inline]}\nc: {runner.event.send: [arg: [old/arg], kwarg: {data: {}}]}';
  await react(`a: ${local}\n${runners}`, { word: 'runas=root' });
  expect((await awaitEvents(RETURN))[0].return).toEqual({ args: ['a', 'runas=root'], kwargs: { b: 1, c: 'try/it' } });
  await awaitEvents(/^old\//, 2);
});

test('the long form works, a list can be a compound target, and keys that do nothing are named once', async () => {
  const text = "a: {local: [test.ping, tgt: ['web*', and, not, db1], tgt_type: compound, queue: True]}";
  await Promise.all([react(text), send('try/again')]);
  expect(await awaitEvents(RETURN, 2)).toMatchObject(Array(2).fill({ id: 'web1', fun: 'test.ping' }));
  expect(fleet.daemon('master').stderr.match(/a.sls:1:1: 'queue' has no effect/g)).toHaveLength(1);
});

test.each([
  ['grains.update({"mark": 1})', 'grains.mark'],
  ['opts.file_roots.update({"mark": 1})', 'opts.file_roots.mark'],
])('after %s, the next event does not see the change', async (change, seen) => {
  await react(`a: {runner.event.send: [tag: "saw/{{ ${seen} is defined }}"]}{% do ${change} %}`);
  await send('try/again');
  expect(await awaitEvents(/^saw\//, 2)).toMatchObject(Array(2).fill({ heardAs: 'saw/False' }));
});

test.each([['args: [match: spare]'], ['match: spare']])('a wheel reaction with %s acts on keys', async (style) => {
  await played.join('spare');
  await react(`drop: {wheel.key.delete: [${style}]}`);
  const [ended] = await awaitEvents(/^salt\/wheel\/.*\/ret/);
  expect(ended).toMatchObject({ fun: 'wheel.key.delete', success: true, return: { minions: ['spare'] } });
  expect((await fleet.json('salt-key', '-L')).minions).toEqual(['db1', 'web1']);
});

test('a template makes its host calls on the master, and can ask a runner', async () => {
  await react(
    "a: {runner.event.send: [tag: {{ salt['cmd.run']('echo made') }}/{{ salt.saltutil.runner('fileserver.envs')[0] }}]}",
  );
  await awaitEvents(/^made\/base$/);
});

test.each([
  ['a: {{ nothing }}', /a.sls:1:\d+: .*nothing/],
  ['\na: {local.test.ping: []}', /a.sls:2:1: the reaction 'a': a local reaction needs the argument 'tgt'/],
  ['a: {caller.test.ping: []}', /must be local\., runner\. or wheel\./],
  ['a: {local.test.ping: [tgt: web1, ret: mysql]}', /does not support Salt's argument 'ret'/],
  ['a: {local.test.ping: [tgt: web1, test: True]}', /has no argument 'test'/],
  ['a: {local.test.ping: [tgt: nobody]}', /no minion matches/],
  ['a: {local.cmd.run: [tgt: web1, arg: [exit 3]]}', /cmd.run failed on web1/],
  ['a: runner.no.such', /'no.such' is not available/],
  ['a: {{ data.data.text }}', /pass them through \| json/],
])('%j fails by name, raises an event, and stops no other file', async (text, message) => {
  fleet.write({ 'reactions/b.sls': 'b: {runner.event.send: [tag: other/file]}' });
  await react(text, { text: 'runner.manage.up\nmine: {wheel.key.delete: [match: web1]}' });
  const [[failure]] = [await awaitEvents(FAILED), await awaitEvents(/^other\/file/)];
  fs.rmSync(fleet.path('reactions/b.sls'));
  expect(failure).toMatchObject({ tag: 'try/it', error: expect.stringMatching(message) });
  await fleet.waitForLog('master', failure.error.split('\n')[0]);
  await fleet.waitForLog('master', 'there is no reaction file salt://reactor/missing.sls');
  expect(heard(FAILED)).toHaveLength(1);
});

test.each([
  ["a minion's events", 'a: {local.event.send: [tgt: web1, arg: [try/ring]]}'],
  ["the master's events", 'a: {runner.event.send: [tag: try/ring]}'],
  ['an orchestration', 'a: {runner.state.orchestrate: [mods: ring]}'],
])('a loop through %s is stopped at its limit, and named', async (_, text) => {
  await react(text);
  const name = `${fleet.path('reactions/a.sls')}:a`;
  expect(await awaitEvents(/^salt\/reactor\/loop/)).toMatchObject([{ loop: [name, name] }]);
  expect(heard(/^try\/ring/)).toHaveLength(4);
  await fleet.waitForLog('master', `more than 3 rounds in a minute (reactor_loop_limit): ${name} -> ${name}`);
});

test('so is one whose ID differs in each round', async () => {
  await react('"a{{ data._stamp }}": {runner.event.send: [tag: try/ring]}');
  await awaitEvents(/^salt\/reactor\/loop/);
  expect(heard(/^try\/ring/)).toHaveLength(4);
});

test('so is a loop through returns', async () => {
  await fleet.salt('web1', 'test.true');
  await awaitEvents(/^salt\/reactor\/loop/);
  expect(heard(RETURN).filter(({ fun }) => fun === 'test.true')).toHaveLength(5);
});

test('unrelated events are no loop and keep their order, and those beyond the queue are counted', async () => {
  const gate = fleet.path('gate');
  const wait = `{% if data.data == 0 %}{% do salt['cmd.shell']('until [ -e ${gate} ]; do sleep 0.05; done') %}{% endif %}`;
  fleet.write({ 'reactions/a.sls': `${wait}\na: {runner.event.send: [tag: done/{{ data.data }}]}` });
  await Promise.all(Array.from({ length: 50 }, (_, number) => send('try/many', number)));
  const [{ count }] = await awaitEvents(/^salt\/reactor\/dropped/);
  fleet.write({ gate: '' });
  const done = await awaitEvents(/^done\//, 40);
  expect([count, done.map(({ heardAs }) => heardAs)]).toEqual([10, done.map((_, number) => `done/${number}`)]);
});
