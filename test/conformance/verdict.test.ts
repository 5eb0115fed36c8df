import { symlinkSync, chmodSync } from 'node:fs';
import { removeFolder, scratchFolder, writeFiles } from '../support/scratch';
import { CASES_DIR, readCases } from './case-file';
import { formatOutcome, parseOutcome, snapshot, summariseCall } from './outcome';
import { faultOf } from './verdict';

const right = { steps: [{ ok: true, value: 1 }], tree: {} };
const wrong = { steps: [{ ok: true, value: '1' }], tree: {} };
const subject = { sections: new Map([['expect', JSON.stringify(right)]]) };

test.each([
  [right, undefined],
  [wrong, expect.stringContaining('got:')],
  ['the master stopped', 'the master stopped\n'],
])('the fault of %j is %j', (outcome, fault) => {
  expect(faultOf(subject, { outcome, transcript: '' })).toEqual(fault);
});

test('a state run is compared by order, result, change and command output', () => {
  const local = {
    'cmd_|-b_|-echo_|-run': {
      __run_num__: 1,
      result: false,
      comment: 'x',
      changes: { retcode: 3, stdout: 'o', pid: 9 },
    },
    'file_|-a_|-/a_|-managed': { __run_num__: 0, result: null, changes: {}, pchanges: { diff: 'x' } },
  };
  expect(summariseCall(false, JSON.stringify({ local })).states).toEqual([
    { id: 'a', fun: 'file.managed', name: '/a', result: null, changed: true },
    { id: 'b', fun: 'cmd.run', name: 'echo', result: false, changed: true, retcode: 3, stdout: 'o' },
  ]);
});

test('another call is compared by value, or only as a failure', () => {
  expect(summariseCall(true, '{"local": [1]}')).toEqual({ ok: true, value: [1] });
  expect(summariseCall(false, '{"local": "why"}')).toEqual({ ok: false });
  expect(summariseCall(true, 'oops')).toEqual({ ok: true, unparsed: 'oops' });
});

test('the work folder is compared by mode, text and link', () => {
  const folder = scratchFolder();
  writeFiles(folder, { 'd/f': 'x' });
  chmodSync(`${folder}/d`, 0o1750);
  chmodSync(`${folder}/d/f`, 0o640);
  symlinkSync('d', `${folder}/l`);
  const tree = Object.fromEntries(snapshot(folder));
  removeFolder(folder);
  expect(tree).toEqual({ d: { mode: '1750' }, 'd/f': { mode: '640', text: 'x' }, l: { link: 'd' } });
});

test("every case's expected result survives being written and read", () => {
  for (const { sections } of readCases(CASES_DIR)) {
    const written = sections.get('expect');
    expect(JSON.parse(formatOutcome(parseOutcome(written)))).toEqual(JSON.parse(written));
  }
});
