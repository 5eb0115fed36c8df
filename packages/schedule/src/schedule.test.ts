import { execFileSync } from 'node:child_process';
import path from 'node:path';
import fc from 'fast-check';
import { BrineError, dict } from '@brine/core';
import { parseYaml } from '@brine/formats';
import { parseByFormat, parseMoment } from './moments';
import { entriesOf, loadSchedule } from './schedule';
import { cronCalendar } from './timing';

const load = (text, surroundings) => loadSchedule(entriesOf(parseYaml(text, 'test'), 'here'), surroundings);
const job = (fields, surroundings) => load(`a: {function: test.ping, ${fields}}`, surroundings).jobs[0];
const local = (text) => new Date(text).getTime();
const FRIDAY_NOON = local('2027-01-01T12:00');

test.each([
  ['cron: "*/15 9-17 * * mon-fri"', '2027-01-01T12:15'],
  ['cron: "5/20 * * * *"', '2027-01-01T12:05'],
  ['cron: "1 * * * * 30"', '2027-01-01T12:01:30'],
  ['cron: "0 0 15 * 7"', '2027-01-03T00:00'],
  ['cron: "@monthly"', '2027-02-01T00:00'],
  ['when: 5:00pm', '2027-01-01T17:00'],
  ['when: 12am', '2027-01-02T00:00'],
  ['when: [Tuesday 3:00 PM, "mon 17:00"]', '2027-01-04T17:00'],
  ['when: [2026-01-01 10:00, 2027-3-1 9:30am]', '2027-03-01T09:30'],
  ['when: tea time', '2027-01-01T16:00'],
  ['once: 2027-06-01T08:00:00+02:00', '2027-06-01T06:00Z'],
  ['once: 1.6.2027 8h, once_fmt: "%d.%m.%Y %Hh"', '2027-06-01T08:00'],
  ['when: 12/31/2027 11:59pm', '2027-12-31T23:59'],
  ['when: 31/12/2027', '2027-12-31T00:00'],
  ['when: "Dec 24, 2027 5pm"', '2027-12-24T17:00'],
  ['once: 4 March 2027 08:30', '2027-03-04T08:30'],
  ['once: 2027/03/04T08:30:05.250000', '2027-03-04T08:30:05'],
  ['once: 04 Mar 2027 08 PM, once_fmt: "%d %b %Y %I %p"', '2027-03-04T20:00'],
])('%s is next due at %s', (fields, due) => {
  expect(job(fields, { whens: dict({ 'tea time': '4pm' }) }).timing.after(FRIDAY_NOON)).toBe(local(due));
});

test.each([
  ['cron: "61 * * * *"', "the cron line '61 * * * *' is not valid"],
  ['cron: "* * * *"', 'it needs five fields'],
  ['cron: "0 0 30 2 *"', 'no day ever matches it'],
  ['cron: "* * * * *", minutes: 5', 'it cannot have both an interval and cron'],
  ['when: 17:00', 'put it in quotes'],
  ['when: 01/02/2027 10:00', 'put the year first'],
  ['when: Smarch 2 2027', 'is not a time such as'],
  ['once: 4 2027, once_fmt: "%d %Y"', 'is not a date in the format'],
  ['when: []', 'names no time'],
  ['once: 2027-02-30T10:00:00', 'is not a time such as'],
  ['once: 5pm', 'once needs a date'],
  ['once: x, once_fmt: "%j"', 'but has %j'],
  ['seconds: 0', 'at least one second'],
  ['days: 1.0e+300', 'at most'],
  ['minutes: -1', 'a number of at least 0'],
  ['splay: 5', 'it needs one of seconds'],
  ['days: 1, splay: {start: 9, end: 1}', "the argument 'splay'"],
  ['days: 1, kwarg: {test: True}', "did you mean 'kwargs'"],
  ['days: 1, skip_function: a.b', "does not support Salt's argument 'skip_function'"],
  ['days: 1, range: {start: 8am, end: monday 9am}', 'must be written alike'],
])('a job with %s is named, and the others are kept', (fields, why) => {
  const { jobs, faults } = load(`bad: {function: a.b, ${fields}}\ngood: {function: a.b, hours: 1}`);
  expect(jobs.map(({ name }) => name)).toEqual(['good']);
  expect(faults).toEqual([expect.stringContaining("here:bad: the scheduled job 'bad' is not run: ")]);
  expect(faults[0]).toContain(why);
});

test('a schedule that Salt saved is read, less its housekeeping, and a returner is named', () => {
  const { jobs, faults } = load(`
__mine_interval: {function: mine.update, minutes: 60}
enabled: true
splay: 9
a: {function: a.b, name: a, run: true, splay: null, _seconds: 90, minutes: 1, seconds: 30, returner: mysql}`);
  expect(jobs).toMatchObject([{ name: 'a', timing: { everyMs: 90_000 }, splay: [0, 9], isEnabled: true }]);
  expect(faults).toEqual(["here:a: the scheduled job 'a' runs without its 'returner': Brine has no returners"]);
});

test('what stands beside the jobs holds them all back, also when it is not valid', () => {
  expect(load('enabled: False\na: {function: a.b, days: 1, enabled: True}').jobs).toMatchObject([{ isEnabled: false }]);
  const { jobs, faults } = load('skip_during_range: {start: 9am}\na: {function: a.b, days: 1}');
  expect([jobs, faults]).toEqual([[], [expect.stringContaining('no scheduled job is run')]]);
});

test.each([
  ['range: {start: 8am, end: 5pm}', true],
  ['range: {start: 8am, end: 5pm, invert: True}', false],
  ['range: {start: 10pm, end: 1pm}', true],
  ['range: {start: sat 0am, end: mon 6am}', false],
  ['skip_during_range: {start: 2026-12-24, end: 2027-01-02}', false],
  ['after: 11am, until: 2027-01-02', true],
  ['until: 12:00pm', false],
])('with %s, a run on Friday at noon is allowed: %s', (fields, isAllowed) => {
  expect(job(`days: 1, ${fields}`).windows.every((isOpenAt) => isOpenAt(FRIDAY_NOON))).toBe(isAllowed);
});

test('daylight saving neither skips nor repeats a fixed time', () => {
  const orders = ['30 2 * * *@2027-03-27T00:00Z', '30 2 * * *@2027-10-30T00:00Z', '30 * * * *@2027-10-31T00:00Z'];
  const program = [path.resolve('deploy/build/run.mjs'), path.join(__dirname, 'next-runs.fixture.ts')];
  const printed = execFileSync(process.execPath, [...program, ...orders], {
    env: { ...process.env, TZ: 'Europe/Berlin' },
  });
  expect(JSON.parse(String(printed))).toEqual([
    ['03-27T01:30', '03-28T01:00', '03-29T00:30'],
    ['10-30T00:30', '10-31T00:30', '11-01T01:30'],
    ['10-31T00:30', '10-31T01:30', '10-31T02:30'],
  ]);
});

test('any text is a time or gets a message', () => {
  const pieces = fc.constantFrom(...'0 1 12 31 2027 - : / * , # L pm mon dec T Z % %Y %b %d ( @'.split(' '), ' ', ' ');
  const text = fc.array(pieces, { maxLength: 14 }).map((parts) => parts.join(''));
  const readers = [parseMoment, (line) => cronCalendar(line).after(0), parseByFormat];
  const property = fc.property(text, text, fc.constantFrom(...readers), (written, format, read) => {
    let answer;
    try {
      answer = read(written, format);
    } catch (error) {
      return error instanceof BrineError;
    }
    return !Number.isNaN(answer);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
