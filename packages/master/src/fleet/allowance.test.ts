import { setImmediate as nextTurn } from 'node:timers/promises';
import { Allowance } from './allowance';

const never = () => new Promise(() => undefined);

test('a compile that ends, well or badly, makes room for another', async () => {
  const allowance = new Allowance();
  for (let count = 0; count < 63; count++) void allowance.rendering(never);
  await expect(allowance.rendering(() => Promise.reject(new Error('faulty')))).rejects.toThrow('faulty');
  expect(await allowance.rendering(async () => 'sound')).toBe('sound');
  void allowance.rendering(never);
  await expect(allowance.rendering(never)).rejects.toThrow('already has 64 compiles');
});

test.each([
  ['four at a time', async () => undefined, 4],
  ['not at all while the minion takes no answers', never, 0],
])('files are read %s', async (_, drained, reads) => {
  const [allowance, read] = [new Allowance(), jest.fn(never)];
  for (let count = 0; count < 100; count++) void allowance.reading({ isOpen: true, drained }, read);
  await nextTurn();
  expect(read).toHaveBeenCalledTimes(reads);
});
