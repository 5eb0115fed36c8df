import { sendInWaves } from './waves';

function begin(count) {
  const [parts, sent] = [Array.from({ length: count }, (_, index) => ({ index, isOffered: true })), []];
  const ended = sendInWaves(parts, (part) => sent.push(part.index));
  return { parts, sent, ended };
}

beforeEach(() => jest.useFakeTimers({ doNotFake: ['setTimeout', 'nextTick'] }));
afterEach(() => jest.useRealTimers());

test('a small fleet is offered its job at once', () => {
  expect(begin(500).sent).toHaveLength(500);
});

test('the next wave follows when most have answered, though the clock stands still', async () => {
  const { parts, sent, ended } = begin(700);
  expect(sent).toHaveLength(500);
  for (const part of parts.slice(3)) part.isOffered = false;
  await ended;
  expect(sent).toEqual([...parts.keys()]);
});

test('a wave that nobody answers holds the next up only for a while', async () => {
  const { sent, ended } = begin(700);
  jest.advanceTimersByTime(500);
  await ended;
  expect(sent).toHaveLength(700);
});
