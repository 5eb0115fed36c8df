import { createHash, randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { dict } from '@brine/core';
import { connectToMaster, fromOperator, hear, routes, toOperator } from '@brine/transport';
import { Fleet } from '../support/fleet';
import { waitFor } from '../support/wait';
import { Hold } from './hold';

const files = {
  outside: 'not for minions',
  'pillar/top.sls': "base: {'*': [app]}",
  'pillar/app.sls': "app: {port: 8080}\nparent: {{ salt['cmd.shell']('echo $PPID') }}",
};

let fleet;
beforeAll(async () => {
  fleet = await Fleet.create({ files });
  await fleet.startMaster();
  await fleet.startMinions({ web1: {} });
});
afterAll(() => fleet.remove());

/** Applies `text` as an SLS file, and gives the results in order. */
async function apply(text) {
  fleet.write({ 'salt/subject.sls': text });
  const { web1 } = await fleet.json('salt', 'web1', 'state.apply', 'subject');
  if (Array.isArray(web1)) throw new Error(web1.join('\n'));
  return Object.values(web1).sort((a, b) => a.__run_num__ - b.__run_num__);
}

const copyState = (name) => `${fleet.path('copies', name)}: {file.managed: [source: salt://${name}, makedirs: true]}\n`;

test("a state template's host call is made by the minion, and a pillar template's is not", async () => {
  const results = await apply("s{{ salt['cmd.shell']('echo $PPID') }}: test.nop\np{{ pillar.parent }}: test.nop");
  const { pid } = fleet.daemon('web1');
  expect(results.map(({ name }) => name)).toEqual([`s${pid}`, expect.stringMatching(`^p(?!${pid}$)\\d+$`)]);
});

test("a host call's answer is never rendered again", async () => {
  fleet.write({ answer: '{{ 6 * 7 }}' });
  const [{ name }] = await apply(`{{ salt['cmd.run']('cat ${fleet.path('answer')}') | json }}: test.nop`);
  expect(name).toBe('{{ 6 * 7 }}');
});

test('handlebars renders on the master, and makes each host call once', async () => {
  const results = await apply(`#!handlebars|yaml
{{grains.id}}-{{salt "pillar.get" "app:port"}}: test.nop
{{salt "cmd.shell" "echo one | tee -a ${fleet.path('calls')}"}}: test.nop
{{salt "cmd.shell" "echo two | tee -a ${fleet.path('calls')}"}}: test.nop
`);
  expect(results.map(({ name }) => name)).toEqual(['web1-8080', 'one', 'two']);
  expect(fleet.read('calls')).toBe('one\ntwo\n');
});

test('a file of several chunks is fetched once, and an edit applies to the very next run', async () => {
  const text = randomBytes(1_200_000).toString('hex');
  const cached = fleet.path('web1/var/cache/salt/minion/brine/files', createHash('sha256').update(text).digest('hex'));
  fleet.write({ 'salt/big': text });
  await apply(copyState('big'));
  const { ino, mtimeMs } = fs.statSync(cached);

  fs.rmSync(fleet.path('copies/big'));
  await apply(copyState('big'));
  expect(fleet.read('copies/big') === text).toBe(true);
  expect(fs.statSync(cached)).toMatchObject({ ino, mtimeMs });

  fleet.write({ 'salt/big': 'small now' });
  await apply(copyState('big'));
  expect(fleet.read('copies/big')).toBe('small now');
});

test('a file that changes in mid-run fails its state, saying so', async () => {
  // A small file would be fetched along with the first, before the edit.
  fleet.write({ 'salt/early': 'early', 'salt/late': 'before'.repeat(20_000) });
  const edit = `printf after > ${fleet.path('salt/late')}: cmd.run\n`;
  const results = await apply(copyState('early') + edit + copyState('late'));
  expect(results.map(({ result }) => result)).toEqual([true, true, false]);
  expect(results[2].comment).toContain('salt://late changed on the master after this run began');
  expect(fleet.read('copies/late')).toBeUndefined();
});

test('neither a source nor a template climbs out of the file roots', async () => {
  const results = await apply(`${fleet.path('stolen')}: {file.managed: [source: salt://../outside]}`);
  expect(results).toMatchObject([{ result: false }]);
  expect(fleet.read('stolen')).toBeUndefined();
  await expect(apply("{% import_text 'a/../../outside' as text %}{{ text }}: test.nop")).rejects.toThrow('outside');
});

test("each state's result reaches the master before the run ends", async () => {
  const hold = new Hold(fleet, 'streaming');
  fleet.write({ 'salt/slow.sls': `one: test.nop\ntwo: test.fail_without_changes\n'${hold.command}': cmd.run` });
  const master = await connectToMaster(fleet.path('master/var/run/salt/master'));
  const heard = [];
  const { started, progress, ended } = toOperator;
  master.serve(routes(...[started, progress, ended].map((each) => hear(each, (body) => heard.push(body)))), null);
  const published = master.request(fromOperator.publish, {
    target: { expression: 'web1', type: 'glob' },
    calls: [{ fun: 'state.apply', args: ['slow'], kwargs: dict() }],
    user: 'ops',
    timeoutSeconds: 30,
    follow: 'progress',
  });
  await waitFor('two results', () => heard.at(-1)?.done === 2);
  expect(heard.at(-1)).toEqual({ minion: 'web1', done: 2, total: 3, failed: 1, last: 'two' });
  hold.release();
  await published.finally(() => master.close('done'));
  expect(heard.at(-1).ending.result.value.size).toBe(3);
});
