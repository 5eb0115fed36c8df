import { Backlog } from './backlog';
import { Chains, newChain } from './chains';

test('the queue holds 128 MB of events, and has room again when one leaves', () => {
  const backlog = new Backlog(10_000);
  const places = Array.from({ length: 129 }, () => backlog.take(2 ** 20));
  expect(places.indexOf(undefined)).toBe(128);
  places[0]();
  expect(backlog.take(2 ** 20)).toBeDefined();
});

test('the causes of the latest jobs are remembered, and not those of all', () => {
  const [chains, chain] = [new Chains(30), newChain()];
  for (let job = 0; job < 60_000; job++) chains.remember(String(job), chain);
  expect(['0', '35000', '59999'].map((job) => chains.behind('a', job))).toEqual([undefined, chain, chain]);
});
