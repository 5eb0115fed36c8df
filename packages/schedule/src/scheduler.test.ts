import { silentLogger } from '@brine/core';
import { parseYaml } from '@brine/formats';
import { entriesOf, loadSchedule } from './schedule';
import { Scheduler } from './scheduler';

const [MINUTE, HOUR] = [60_000, 3_600_000];

let runs, warnings, saved, scheduler, takesMs;
beforeEach(() => {
  jest.useFakeTimers({ now: new Date('2027-01-01T12:00') });
  [runs, warnings, saved, takesMs] = [[], [], '[]', 0];
});
afterEach(() => {
  scheduler.stop();
  jest.useRealTimers();
});

const jobs = (fields) => loadSchedule(entriesOf(parseYaml(`a: {function: a.b, ${fields}}`, 'test'), 'here')).jobs;
const pass = (ms) => jest.advanceTimersByTimeAsync(ms);
const setClock = (ms) => jest.setSystemTime(Date.now() + ms);

function start(fields) {
  scheduler = new Scheduler({
    run() {
      runs.push(new Date().toTimeString().slice(0, 5));
      return new Promise((resolve) => setTimeout(resolve, takesMs));
    },
    diary: { read: () => JSON.parse(saved), write: (records) => (saved = JSON.stringify(records)) },
    log: { ...silentLogger, warn: (message) => warnings.push(message) },
  });
  scheduler.set(jobs(fields));
}

async function restart(fields, awayMs) {
  scheduler.stop();
  await pass(awayMs);
  start(fields);
}

test('an interval keeps its pace when the jobs are set again, and runs on start only once', async () => {
  start('minutes: 10, run_on_start: True');
  await pass(15 * MINUTE);
  scheduler.set(jobs('minutes: 10, run_on_start: True, args: [1]'));
  await pass(6 * MINUTE);
  scheduler.set(jobs('minutes: 10, enabled: False'));
  await pass(HOUR);
  expect(runs).toEqual(['12:00', '12:10', '12:20']);
});

test.each([
  ['', ['12:10', '12:40']],
  ['maxrunning: 2', ['12:10', '12:20', '12:40', '12:50']],
])('runs that take 25 minutes, with %j', async (fields, expected) => {
  takesMs = 25 * MINUTE;
  start(`minutes: 10, ${fields}`);
  await pass(HOUR);
  expect(runs).toEqual(expected);
});

test('splay puts each run off anew, within its bounds', async () => {
  start('cron: "0 * * * *", splay: {start: 600, end: 1799}');
  await pass(13 * HOUR);
  const minutes = runs.map((time) => Number(time.slice(3)));
  expect(minutes.filter((minute) => minute >= 10 && minute < 30)).toHaveLength(12);
  expect(new Set(minutes).size).toBeGreaterThan(1);
});

test.each([
  ['forward', 3 * HOUR, '15:10'],
  ['back', -3 * HOUR, '09:10'],
])('an interval is time that passes, when the clock is set %s', async (_, step, time) => {
  start('minutes: 10');
  setClock(step);
  await pass(11 * MINUTE);
  expect(runs).toEqual([time]);
});

test('a time that the clock jumps far past is reported as missed, and one just past is made up', async () => {
  start('when: [1pm, 5pm]');
  setClock(4 * HOUR);
  await pass(MINUTE);
  setClock(HOUR);
  await pass(MINUTE);
  expect([runs, warnings]).toEqual([['17:01'], [expect.stringContaining("'a' missed its run")]]);
});

test.each([
  ['cron: "10 12 * * *"', 1, 1],
  ['once: 2027-01-01T12:10:00', 5, 1],
  ['cron: "10 12 * * *"', 5, 2],
])('%s, with the clock then set back %i hours and a restart, runs %i times', async (fields, hours, times) => {
  start(fields);
  await pass(20 * MINUTE);
  setClock(-hours * HOUR);
  await pass(MINUTE);
  await restart(fields, 0);
  await pass(6 * HOUR);
  expect(runs).toEqual(Array(times).fill('12:10'));
});

test('restarts do not put an interval off, and one that became due runs once', async () => {
  start('hours: 1');
  await pass(40 * MINUTE);
  await restart('hours: 1', MINUTE);
  await pass(20 * MINUTE);
  await restart('hours: 1', 5 * HOUR);
  await pass(MINUTE);
  expect(runs).toEqual(['13:00', '18:01']);
});

test.each([
  [12, ['12:12']],
  [30, []],
])('a time that passes during a restart of %i minutes gives the runs %j', async (minutes, expected) => {
  start('when: 12:10pm');
  await restart('when: 12:10pm', minutes * MINUTE);
  await pass(HOUR);
  expect(runs).toEqual(expected);
});
