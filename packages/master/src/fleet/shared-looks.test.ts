import { SharedLooks } from './shared-looks';

test('a crowd shares one look, and never one that began before it asked', async () => {
  const looked = [];
  const looks = new SharedLooks();
  const crowd = (subject) => Array.from({ length: 1000 }, () => looks.ask(subject, async () => looked.push(subject)));
  const early = crowd('base');
  await Promise.resolve();
  expect(looked).toEqual(['base']);
  const seen = await Promise.all([...early, ...crowd('base'), ...crowd('dev')]);
  expect([looked, [...new Set(seen)]]).toEqual([
    ['base', 'base', 'dev'],
    [1, 2, 3],
  ]);
});

test('a look that fails does not stop the next', async () => {
  const looks = new SharedLooks();
  const outcomes = await Promise.allSettled([
    looks.ask('bad', () => Promise.reject(new Error('no'))),
    looks.ask('good', () => Promise.resolve(1)),
  ]);
  expect(outcomes.map(({ status }) => status)).toEqual(['rejected', 'fulfilled']);
});
