import { jest } from '@jest/globals';
import { Shelf } from './shelf';

const part = (minion) => ({ jid: '20261229000000000000', minion });
const keptOf = (shelf, minions) => minions.filter((minion) => shelf.find(part(minion)));

afterEach(() => jest.useRealTimers());

it('forgets the oldest when it is full', () => {
  const shelf = new Shelf({ bytes: 40, idleMs: 60_000 });
  const minions = [...'abcde'];
  for (const minion of minions) shelf.keep(part(minion), { minion }, 10);
  expect(keptOf(shelf, minions)).toEqual(['d', 'e']);
});

it('forgets all when nobody has looked for a while', () => {
  jest.useFakeTimers();
  const shelf = new Shelf({ bytes: 40, idleMs: 1000 });
  shelf.keep(part('a'), { minion: 'a' }, 10);
  for (const [pause, kept] of [
    [900, ['a']],
    [900, ['a']],
    [1000, []],
  ]) {
    jest.advanceTimersByTime(pause);
    expect(keptOf(shelf, ['a'])).toEqual(kept);
  }
});
