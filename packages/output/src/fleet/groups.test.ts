import { fromPlain } from '@brine/core';
import { groupFleet, newsOf } from './groups';
import { formatFleet } from './write';

const returned = (value, retcode = 0) => ({ outcome: 'returned', result: { value: fromPlain(value), retcode } });

function run(states, retcode = 0) {
  const entries = Object.entries(states).map(([id, fields], index) => [
    `file_|-${id}_|-${id}_|-managed`,
    { result: true, changes: {}, comment: '', __run_num__: index, duration: Math.random(), ...fields },
  ]);
  return {
    outcome: 'returned',
    result: { value: fromPlain(Object.fromEntries(entries)), retcode, outputter: 'highstate' },
  };
}

const changed = (diff) => ({ changes: { diff }, comment: 'Updated' });
const grouped = (endings) => groupFleet(Object.entries(endings).map(([minion, ending]) => newsOf(minion, ending)));
const printed = (endings) => formatFleet(grouped(endings), { color: false });
const many = (count, ending) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`web${n}`, ending(n)]));

test('500 hosts read as three groups', () => {
  const endings = {
    ...many(497, (n) => run({ motd: changed('+hello'), [`quiet${n}`]: {} })),
    db2: run({ motd: { result: false, comment: 'No space left', __source__: 'motd.sls:1' } }, 2),
    db1: run({ motd: { result: false, comment: 'No space left', __source__: 'motd.sls:1' } }, 2),
    mail: { outcome: 'not connected', reason: 'the job was not sent' },
  };
  expect(printed(endings)).toBe(`497 minions changed: web0, web1, web10, web100, web101, web102 and 491 more
    motd (file.managed) changed
        Updated
        diff:
            +hello

2 minions failed: db1, db2
    motd (file.managed) failed
        No space left
        Source: motd.sls:1

1 minion not connected: mail
    the job was not sent

500 minions: 497 changed, 2 failed, 1 not connected
`);
});

test('a state that differs between hosts does not repeat those that do not', () => {
  const [group, ...others] = grouped(many(3, (n) => run({ motd: changed('+hello'), ip: changed(`+${n % 2}`) })));
  expect(others).toEqual([]);
  expect(group.states.map(({ variants }) => variants.map(({ minions }) => minions))).toEqual([
    [['web0', 'web1', 'web2']],
    [['web0', 'web2'], ['web1']],
  ]);
});

test('minions that differ only in their own ids are one group, and an id that all of them name stays', () => {
  expect(grouped(many(2, (n) => returned(`I am web${n}.example`)))).toMatchObject([
    { minions: ['web0', 'web1'], value: 'I am <minion id>.example' },
  ]);
  expect(grouped(many(3, () => returned('the primary is web1')))).toMatchObject([{ value: 'the primary is web1' }]);
  expect(grouped({ a: returned('cat'), u: returned('cut') })).toHaveLength(2);
  expect(grouped({ 'a-b.c': returned('a-b.c'), 'd[': returned('d[') })).toMatchObject([{ value: '<minion id>' }]);
});

test('a dry run tells what would change from what would fail, and keeps its doubts', () => {
  const pending = (presult) => ({ result: null, presult, pchanges: { diff: '+x' } });
  const text = printed({
    a: run({ motd: { presult: true } }),
    b: run({ motd: pending(null) }),
    c: run({ motd: pending(false) }),
    d: run({ motd: { result: false, presult: false } }, 2),
  });
  expect(text).toContain('motd (file.managed) would change, with a result that cannot be known\n        diff:');
  expect(text).toContain('c\n    motd (file.managed) would change, and then fail');
  expect(text).toContain('d\n    motd (file.managed) would fail');
  expect(text).toContain('4 minions: 1 unchanged, 1 would change, 2 would fail');
});

test('values of other types, and other exit codes, stay apart, but process ids do not', () => {
  expect(grouped({ a: returned(1), b: returned('1'), c: returned(true), d: returned(1, 3) })).toHaveLength(4);
  expect(grouped(many(3, (pid) => returned({ pid, retcode: 0, stdout: 'up' })))).toHaveLength(1);
  expect(grouped({ a: returned({}), b: undefined }).map(({ outcome }) => outcome)).toEqual(['returned', 'running']);
});

test('long values are told apart by their last character', () => {
  const groups = grouped(many(3, (n) => returned('x'.repeat(40_000) + String(n % 2))));
  expect(groups.map(({ minions }) => minions)).toEqual([['web0', 'web2'], ['web1']]);
});

test('a run that was cut short shows the states that had finished', () => {
  const { result } = run({ motd: changed('+x') }, 1);
  expect(grouped({ a: { outcome: 'lost', result } })).toMatchObject([{ outcome: 'lost', states: [{ id: 'motd' }] }]);
});

test('every minion outside the largest group is named', () => {
  const text = printed(many(50, (n) => returned(n < 30)));
  for (let n = 30; n < 50; n++) expect(text).toContain(`web${n}`);
});

test("a minion's text cannot act on the terminal, or start a line of its own", () => {
  const forged = '\x1b[2J\n9 minions unchanged: x';
  const state = {
    result: false,
    comment: forged,
    warnings: [forged],
    __source__: forged,
    changes: { [forged]: forged },
  };
  const text = printed({
    a: run({ [forged]: state }, 2),
    b: returned(forged),
    c: { outcome: 'killed', reason: forged },
  });
  expect(text).not.toContain('\x1b');
  expect(text).not.toMatch(/^9 minions/m);
});
