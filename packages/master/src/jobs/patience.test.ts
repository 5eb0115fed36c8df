import { performance } from 'node:perf_hooks';
import { waitPatiently } from './patience';

afterEach(() => {
  jest.useRealTimers();
  jest.restoreAllMocks();
});

test.each([
  ['is idle', [0.1], 1],
  ['catches up', [1, 0.5], 2],
  ['stays swamped', [1, 1, 1, 1, 1], 4],
])('a master that %s', (_, utilisations, waits) => {
  jest.useFakeTimers();
  const left = [...utilisations];
  jest
    .spyOn(performance, 'eventLoopUtilization')
    .mockImplementation((since) => ({ utilization: since && left.shift() }));
  const giveUp = jest.fn();
  waitPatiently(5000, giveUp);
  jest.advanceTimersByTime(waits * 5000 - 1);
  expect(giveUp).not.toHaveBeenCalled();
  jest.advanceTimersByTime(1);
  expect(giveUp).toHaveBeenCalledTimes(1);
});
