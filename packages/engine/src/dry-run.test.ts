import { dict } from '@brine/core';
import { byId, TestHost } from './run.fixture';

let host;
beforeEach(() => {
  host = new TestHost();
  const creating = (name) => ({ ...host.change(name), creates: [{ kind: 'directory', name }] });
  host.define('folder', { plan: ({ name }) => creating(name) });
  host.define('badFolder', { plan: ({ name }) => ({ ...creating(name), expected: false }) });
  host.define('command', { plan: ({ name }) => ({ ...host.change(name), expected: null, hasUnknownEffects: true }) });
  host.define('inside', {
    plan: ({ name }) => ({
      kind: 'needs',
      missing: [{ kind: 'directory', name }],
      comment: `${name} is missing`,
      pending: creating(`${name}/sub`),
    }),
  });
});

const dryRun = async (...lines) => byId(await host.run(lines, { dryRun: true }));

it.each([
  ['right', true, false, true],
  ['change', null, true, true],
  ['command', null, true, null],
  ['botch', null, true, false],
  ['fail', false, false, false],
])('a state that plans "%s" has result %s, pchanges %s and presult %s', async (fun, result, isPending, presult) => {
  const { x } = await dryRun(`${fun} x`);
  expect(x).toMatchObject({ result, presult });
  expect([x.changes, x.pchanges]).toEqual([dict(), isPending ? dict({ done: 'x' }) : dict()]);
  expect(host.log).toEqual([]);
});

it("a real run has Salt's fields and no prediction", async () => {
  const { x } = byId(await host.run(['change x']));
  expect(x).toEqual({
    name: 'x',
    changes: dict({ done: 'x' }),
    result: true,
    comment: 'applied',
    __sls__: 's',
    __run_num__: 0,
    start_time: expect.stringMatching(/^\d\d:\d\d:\d\d\.\d{6}$/),
    duration: expect.anything(),
    __id__: 'x',
  });
});

it.each([
  [['folder /srv/app/'], null, true],
  [['folder /srv/app/deep/er'], null, true],
  [['folder /srv/other'], false, false],
  [['badFolder /srv/app'], false, false],
  [['command c'], null, null],
  [['command c {unless: "yes"}'], false, false],
  [['right r {prereq: [later]}', 'fail later'], false, false],
])('after %j, a state that needs /srv/app has result %s and presult %s', async (earlier, result, presult) => {
  expect((await dryRun(...earlier, 'inside x {name: /srv/app}')).x).toMatchObject({ result, presult });
});

it('builds on a plan that was itself waiting, and not on a probe', async () => {
  expect((await dryRun('folder /a', 'inside b {name: /a}', 'inside c {name: /a/sub}')).c.presult).toBe(true);
  expect((await dryRun('inside x {name: /a, prereq: [folder]}', 'folder folder {name: /a}')).x.result).toBe(false);
});

it('fails a real run for what is missing', async () => {
  expect(byId(await host.run(['inside /a']))['/a']).toMatchObject({ result: false, comment: '/a is missing' });
});

it('does not promise what check_cmd or an uncertain failure will decide', async () => {
  const { checked, handler } = await dryRun('change checked {check_cmd: ["no"]}', 'change handler {onfail: [checked]}');
  expect(checked).toMatchObject({ result: null, presult: null });
  expect(handler).toMatchObject({ result: null, presult: null, comment: expect.stringContaining('only if') });
  expect(host.calls).toEqual([]);
});

it('neither retries, stops, reloads nor sends events', async () => {
  const results = await dryRun(
    'fail a {retry: True, failhard: True}',
    'change b {reload_grains: True, fire_event: True}',
  );
  expect([results.a.comment, results.b.result, host.log]).toEqual(['cannot', null, []]);
});
