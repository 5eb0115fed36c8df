import { LiveProgress } from '.';

const WRAP = ['\x1b[?7l', '\x1b[?7h'];
const erase = (lines) => `\r\x1b[${lines}A\x1b[J`;
const drawn = (...lines) => WRAP[0] + lines.map((line) => `${line}\n`).join('') + WRAP[1];

function display(size) {
  const writes = [];
  const progress = new LiveProgress({ columns: 80, rows: 24, ...size, write: (text) => writes.push(text) });
  const settle = () => {
    jest.runAllTimers();
    return writes.splice(0);
  };
  return { progress, settle };
}

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

test('a burst of updates is drawn once, and erased when the last minion finishes', () => {
  const { progress, settle } = display();
  for (let done = 1; done <= 500; done++) progress.update('web1', { done, total: 1000, failed: 2, last: 'conf' });
  expect(settle()).toEqual([drawn('[##########..........] web1: 500/1000, 2 failed - conf')]);
  progress.finish('web1');
  expect(settle()).toEqual([erase(1)]);
});

test('a run that ends at once shows nothing', () => {
  const { progress, settle } = display();
  progress.update('web1', { done: 1, total: 1, failed: 0 });
  progress.finish('web1');
  expect(settle()).toEqual([]);
});

test('the lines come back after other output, until the display is closed', () => {
  const { progress, settle } = display();
  progress.update('web1', { done: 0, total: 0, failed: 0 });
  const [lines] = settle();
  progress.clear();
  expect(settle()).toEqual([erase(1), lines]);
  progress.close();
  expect(settle()).toEqual([erase(1)]);
});

test('thousands of minions fit the terminal', () => {
  const { progress, settle } = display({ rows: 3 });
  for (let index = 0; index < 5000; index++) progress.update(`web${index}`, { done: 1, total: 1, failed: 0 });
  const bar = `[${'#'.repeat(20)}]`;
  expect(settle()).toEqual([drawn(`${bar} web0: 1/1`, `${bar} 4999 other minions: 4999/4999`)]);
});

test("a minion's text is cut to one row and cannot move the cursor", () => {
  const { progress, settle } = display({ columns: 44 });
  progress.update('w', { done: 9, total: 1, failed: 0, last: '\n\x1b[2Jand much more' });
  expect(settle()).toEqual([drawn('[####################] w: 9/1 - \\n\\x1b[2Jan')]);
});
