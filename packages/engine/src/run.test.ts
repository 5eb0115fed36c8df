import { alreadyRight } from '@brine/functions';
import { byId, TestHost } from './run.fixture';

let host;
beforeEach(() => {
  host = new TestHost();
});

const idsOf = (results) => results.map(({ fields }) => fields.get('__id__'));

/** A promise, and the function that resolves it. */
function gate() {
  let open;
  return { opened: new Promise((resolve) => (open = resolve)), open };
}

it('fails only the state that throws, with its place and no stack', async () => {
  host.define('buggy', { plan: () => host.change('b', true, () => null.x) });
  const report = await host.run(['buggy a', 'change b']);
  expect(byId(report).a).toMatchObject({ result: false, __source__: 's.sls:1' });
  expect(byId(report).a.comment).toMatch(/^An unexpected error ended this state: .*$/);
  expect([host.log, report.succeeded]).toEqual([['b'], false]);
});

it('gives advice once a run, on the first state that it concerns', async () => {
  for (const fun of ['old', 'older']) host.define(fun, { advice: `avoid ${fun}`, plan: () => alreadyRight('') });
  const report = await host.run(['right a', 'old b', 'older c']);
  expect(report.warnings).toEqual(['avoid old']);
  expect(report.results.map(({ fields }) => fields.get('warnings'))).toEqual([undefined, ['avoid old'], undefined]);
});

it('ends the run at a hard failure, but still reacts to the changes already made', async () => {
  const lines = [
    'wait web {listen: [conf, never]}',
    'change conf',
    'fail soft {failhard: False}',
    'fail hard',
    'change never',
  ];
  const { results } = await host.run(lines, { failhard: true });
  expect(idsOf(results)).toEqual(['web', 'conf', 'soft', 'hard', 'listener_web']);
  expect(results[3].fields.get('comment')).toContain('remaining states were not run');
});

it('runs later states beside a parallel one, which keeps its place', async () => {
  const { opened, open } = gate();
  host.define('waiter', { plan: ({ name }) => host.change(name, true, () => opened) });
  host.define('opener', { plan: ({ name }) => host.change(name, true, () => void setImmediate(open)) });
  const { results } = await host.run(['waiter a {parallel: True}', 'opener b', 'change c {onchanges: [a]}']);
  expect([host.log, idsOf(results)]).toEqual([
    ['b', 'a', 'c'],
    ['a', 'b', 'c'],
  ]);
});

describe('results', () => {
  it('are taken before the next change starts', async () => {
    const onResults = async (batch) => {
      await new Promise(setImmediate);
      host.log.push(idsOf(batch));
    };
    await host.run(['change a', 'change b'], { onResults });
    expect(host.log).toEqual(['a', ['a'], 'b', ['b']]);
  });

  it('do not wait for a slow plan', async () => {
    const { opened, open } = gate();
    host.define('slow', { plan: () => opened.then((ids) => alreadyRight(ids.join())) });
    const report = await host.run(['right a', 'slow b'], { onResults: (batch) => open(idsOf(batch)) });
    expect(byId(report).b.comment).toBe('a');
  });

  it('are all in the report even when they could not be passed on', async () => {
    const report = await host.run(['change a', 'change b'], { onResults: () => Promise.reject(new Error('no link')) });
    expect([idsOf(report.results), report.succeeded]).toEqual([['a', 'b'], true]);
  });
});

describe('a stopped job', () => {
  it('is noticed amid synchronous plans, and runs no listener', async () => {
    host.define('busy', {
      plan() {
        setImmediate(() => host.stop.abort());
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
        return alreadyRight('');
      },
    });
    const { results, succeeded } = await host.run(['change a', 'wait b {listen: [a]}', 'busy c', 'right d']);
    expect([idsOf(results), succeeded]).toEqual([['a', 'b', 'c'], false]);
  });

  it('does not apply a plan that it has just made', async () => {
    host.define('late', { plan: () => (host.stop.abort(), host.change('late')) });
    expect(byId(await host.run(['late a'])).a.comment).toBe('The state was not run: the job was stopped');
    expect(host.log).toEqual([]);
  });

  it('does not wait for a retry', async () => {
    const report = await host.run(['right a', 'fail b {retry: {interval: 3600}}'], {
      onResults: () => host.stop.abort(),
    });
    expect(report.succeeded).toBe(false);
  });
});
