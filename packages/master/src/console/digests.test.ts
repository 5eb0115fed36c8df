import { jest } from '@jest/globals';
import { Digests } from './digests';

const part = (minion) => ({ jid: '20261229000000000000', minion });
const keptOf = (digests, minions) => minions.filter((minion) => digests.find(part(minion)));

afterEach(() => jest.useRealTimers());

it('forgets the oldest when it is full', () => {
  const digests = new Digests({ bytes: 40, idleMs: 60_000 });
  const minions = [...'abcde'];
  for (const minion of minions) digests.keep(part(minion), { minion }, 10);
  expect(keptOf(digests, minions)).toEqual(['d', 'e']);
});

it('forgets all when nobody has looked for a while', () => {
  jest.useFakeTimers();
  const digests = new Digests({ bytes: 40, idleMs: 1000 });
  digests.keep(part('a'), { minion: 'a' }, 10);
  for (const [pause, kept] of [
    [900, ['a']],
    [900, ['a']],
    [1000, []],
  ]) {
    jest.advanceTimersByTime(pause);
    expect(keptOf(digests, ['a'])).toEqual(kept);
  }
});
