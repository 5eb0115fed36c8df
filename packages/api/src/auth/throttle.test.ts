import { LoginThrottle } from './throttle';

const [HERE, THERE] = ['192.0.2.1', '192.0.2.2'];
let throttle;

beforeEach(() => {
  jest.useFakeTimers();
  throttle = new LoginThrottle();
});

afterEach(() => jest.useRealTimers());

/** The wait in seconds after each failure. */
function fail(times, user, address = HERE) {
  return Array.from({ length: times }, () => {
    throttle.noteFailure(user, address);
    return throttle.waitMs(user, address) / 1000;
  });
}

test('after five failures each doubles the wait, up to a minute, until they are forgotten', () => {
  expect(fail(12, 'ada')).toEqual([0, 0, 0, 0, 1, 2, 4, 8, 16, 32, 60, 60]);
  jest.advanceTimersByTime(45_000);
  expect(throttle.waitMs('ada', HERE)).toBe(15_000);
  jest.advanceTimersByTime(15 * 60_000);
  expect(fail(1, 'ada')).toEqual([0]);
});

test('a stranger cannot lock a user out, nor one failing script the others at its address', () => {
  fail(100, 'ada');
  expect([throttle.waitMs('ada', THERE), throttle.waitMs('bo', HERE)]).toEqual([0, 0]);
});

test("guesses under many names slow their address, and a success clears only its own user's count", () => {
  for (let user = 0; user < 20; user++) fail(1, `user${user}`);
  fail(4, 'ada');
  throttle.noteSuccess('ada', HERE);
  expect(fail(1, 'ada')).toEqual([1]);
  expect(throttle.waitMs('bo', HERE)).toBe(1000);
  jest.advanceTimersByTime(1000);
  expect(throttle.waitMs('ada', HERE)).toBe(0);
});

test('it remembers a bounded number of guessers, and drops the idlest', () => {
  fail(5, 'ada');
  for (let host = 0; host < 10_000; host++) fail(1, 'bo', `2001:db8::${host}`);
  expect(throttle.waitMs('ada', HERE)).toBe(0);
});
