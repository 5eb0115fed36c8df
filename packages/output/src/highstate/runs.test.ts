import { parseYaml } from '@brine/formats';
import { formatOutput } from '..';

const REAL_RUN = `
web1:
  cmd_|-stop_|-exit 3_|-run:
    {result: false, comment: "one\\ntwo", changes: {retcode: 3}, __run_num__: 2, __source__: "web/init.sls:12"}
  file_|-conf_|-/srv/app.conf_|-managed:
    {result: true, comment: Updated, changes: {diff: New file}, __run_num__: 0, __source__: "web/init.sls:1",
     start_time: "17:15:31.891300", duration: 21.81}
  test_|-fine_|-fine_|-nop: {result: true, comment: Fine, changes: {}, __run_num__: 1}
`;
const DRY_RUN = `
web1:
  file_|-a_|-a_|-managed: {result: ~, presult: true, changes: {}, pchanges: {diff: New file}, comment: Pending}
  cmd_|-b_|-b_|-run: {result: ~, presult: false, changes: {}, pchanges: {cmd: b}, __source__: "a.sls:3"}
  cmd_|-c_|-c_|-run: {result: ~, presult: ~, changes: {}, pchanges: {cmd: c}}
`;

function show(yaml, options) {
  const defaults = { color: false, stateOutput: 'full', stateVerbose: true };
  return formatOutput('highstate', parseYaml(yaml, 'data'), { ...defaults, ...options }).replace(/ +$/gm, '');
}

test('a full report, in the order of the run', () => {
  expect(show(REAL_RUN)).toBe(`web1:
----------
          ID: conf
    Function: file.managed
        Name: /srv/app.conf
      Result: True
     Comment: Updated
     Started: 17:15:31.891300
    Duration: 21.81 ms
     Changes:
              ----------
              diff:
                  New file
----------
          ID: fine
    Function: test.nop
      Result: True
     Comment: Fine
     Changes:
----------
          ID: stop
    Function: cmd.run
        Name: exit 3
      Source: web/init.sls:12
      Result: False
     Comment: one
              two
     Changes:
              ----------
              retcode:
                  3

Summary for web1
------------
Succeeded: 2 (changed=2)
Failed:    1
------------
Total states run:     3
Total run time:  21.810 ms
`);
});

test.each([
  [{ stateOutput: 'terse' }, ['Name: /srv/app.conf', 'Name: fine', 'Name: exit 3']],
  [{ stateOutput: 'terse_id' }, ['Name: conf', 'Name: fine', 'Name: stop']],
  [{ stateOutput: 'mixed' }, ['Name: /srv/app.conf', 'Name: fine', 'ID: stop']],
  [{ stateOutput: 'changes' }, ['ID: conf', 'Name: fine', 'ID: stop']],
  [{ stateVerbose: false }, ['ID: conf', 'ID: stop']],
])('%j chooses blocks and lines', (options, expected) => {
  expect(show(REAL_RUN, options).match(/ID: .*|Name: .*(?= - Function)/g)).toEqual(expected);
});

test('a terse line gives the time, and the place of a failure', () => {
  const report = show(REAL_RUN, { stateOutput: 'terse' });
  expect(report).toContain(' - Result: Changed - Started: 17:15:31.891300 - Duration: 21.81 ms\n');
  expect(report).toContain('  Name: exit 3 - Function: cmd.run - Result: Failed - Source: web/init.sls:12\n');
});

test('a dry run shows its predictions and calls nothing changed', () => {
  const report = show(DRY_RUN);
  expect(report).toContain(
    'Would change:\n              ----------\n              diff:\n                  New file\n',
  );
  expect(report.match(/Prediction: .*/g)).toEqual([
    'Prediction: A real run would make these changes and then fail',
    'Prediction: Whether a real run would succeed cannot be known',
  ]);
  expect(report).toContain('Succeeded: 3 (would change=3, would then fail=1, uncertain=1)\n');
  expect(report).not.toMatch(/changed/i);
  expect(show(DRY_RUN, { stateOutput: 'terse' })).toContain(
    'Result: Differs - Prediction: would fail - Source: a.sls:3\n',
  );
});

test.each([{}, { stateOutput: 'terse' }, { stateVerbose: false }])(
  'warnings are shown and counted with %j',
  (options) => {
    const report = show(
      'web1: {cmd_|-a_|-a_|-wait: {result: true, warnings: ["Write:\\n  - onchanges", Two]}}',
      options,
    );
    expect(report).toContain('    Warnings: Write:\n                - onchanges\n              Two\n');
    expect(report).toContain('\nWarnings:  1\n');
  },
);

test('a failure is red', () => {
  expect(show(REAL_RUN, { color: true })).toContain('\x1b[0;31m      Result: False\x1b[0;0m\n');
});

test('compile errors keep their carets in line, and other values are nested', () => {
  expect(show('{web1: ["a.sls:1: bad\\n  x\\n  ^"], db1: {a: {result: true}}}')).toBe(`web1:
    Data failed to compile:
----------
    a.sls:1: bad
      x
      ^
db1:
    ----------
    a:
        ----------
        result:
            True
`);
});
