import { readBatchSize, windowWidth } from '@brine/core';
import fc from 'fast-check';
import { Window } from './window';

const ENDINGS = {
  good: { outcome: 'returned', result: { value: true, retcode: 0 } },
  bad: { outcome: 'returned', result: { value: true, retcode: 1 } },
  no: { outcome: 'returned', result: { value: false, retcode: 0 } },
  away: { outcome: 'not connected' },
  interrupted: { outcome: 'interrupted' },
  lost: { outcome: 'lost' },
};

function open(minions, width, rules = {}) {
  const seen = { admitted: [], unstarted: [], reason: undefined };
  const window = new Window(
    minions,
    width,
    { waitSeconds: 0, ...rules },
    {
      admit: (minion) => seen.admitted.push(minion),
      stopped: (reason, unstarted) => Object.assign(seen, { reason, unstarted }),
    },
  );
  window.fill();
  return { seen, end: (minion, kind) => window.ended(minion, ENDINGS[kind]) };
}

test('in any order of endings the window is full and never wider, stops on time, and accounts for every minion', () => {
  const fates = fc.array(fc.tuple(fc.constantFrom(...Object.keys(ENDINGS)), fc.nat()), { minLength: 1, maxLength: 30 });
  const limit = fc.option(fc.integer({ min: 1, max: 4 }), { nil: undefined });
  const property = fc.property(fates, fc.integer({ min: 1, max: 6 }), limit, (script, width, maxFailures) => {
    const minions = script.map((_, index) => `m${index}`);
    const { seen, end } = open(minions, width, { maxFailures });
    const ended = new Set();
    let [failed, lost] = [0, 0];
    for (const [kind, pick] of script) {
      const running = seen.admitted.filter((minion) => !ended.has(minion));
      if (running.length === 0) break;
      const [minion, before] = [running[pick % running.length], seen.admitted.length];
      ended.add(minion);
      end(minion, kind);
      failed += Number(['bad', 'interrupted', 'lost'].includes(kind));
      lost += Number(kind === 'lost');
      const mustStop = failed >= (maxFailures ?? Infinity) || lost >= width;
      expect(seen.admitted).toHaveLength(mustStop ? before : Math.min(ended.size - lost + width, minions.length));
    }
    expect([...seen.admitted, ...seen.unstarted]).toEqual(minions);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('the pause follows each minion that ran, and none that was away', () => {
  jest.useFakeTimers();
  const { seen, end } = open(['a', 'b', 'c'], 1, { waitSeconds: 30 });
  end('a', 'away');
  end('b', 'good');
  jest.advanceTimersByTime(29_999);
  expect(seen.admitted).toEqual(['a', 'b']);
  jest.advanceTimersByTime(1);
  expect(seen.admitted).toEqual(['a', 'b', 'c']);
  jest.useRealTimers();
});

test('an excused minion is not counted, and False is where that is asked for', () => {
  const { seen, end } = open(['a', 'b', 'c'], 1, { maxFailures: 1, excused: ['a'], failsOnFalse: true });
  end('a', 'bad');
  end('b', 'no');
  expect(seen).toEqual({ admitted: ['a', 'b'], unstarted: ['c'], reason: 'b failed' });
});

test.each([
  ['3', 3],
  ['25%', 2],
  ['%50', 5],
  ['0.5%', 1],
  ['100%', 10],
  [' 4 ', 4],
])('%j of ten minions is %d', (size, width) => {
  expect(windowWidth(readBatchSize(size), 10)).toBe(width);
});

test.each(['0', '0%', '-1', '1.5', '101%', '', 'ten', '5%%', '1e3'])('%j is no batch size', (size) => {
  expect(readBatchSize(size)).toBeUndefined();
});
