import { FairQueue } from './fair-queue';

function drain(queue) {
  const taken = [];
  while (!queue.isEmpty) taken.push(queue.take());
  return taken;
}

test('owners take turns, and each keeps its own order', () => {
  const queue = new FairQueue();
  for (const item of ['a1', 'a2', 'a3', 'b1', 'c1', 'b2']) queue.add(item[0], item, 'last');
  expect(drain(queue)).toEqual(['a1', 'b1', 'c1', 'a2', 'b2', 'a3']);
  expect(queue.take()).toBeUndefined();
});

test("an item that is put first passes its owner's others, and nobody else's", () => {
  const queue = new FairQueue();
  for (const item of ['a1', 'b1']) queue.add(item[0], item, 'last');
  queue.add('b', 'b0', 'first');
  expect(drain(queue)).toEqual(['a1', 'b0', 'b1']);
});

test('an owner that keeps adding does not keep its turn', () => {
  const queue = new FairQueue();
  for (const item of ['a1', 'a2', 'b1']) queue.add(item[0], item, 'last');
  queue.take();
  queue.add('a', 'a3', 'first');
  expect(queue.take()).toBe('b1');
});
