import { didYouMean, nearest } from './suggest';

const names = ['user', 'users', 'group', 'makedirs', 'os'];

test.each([
  ['usr', 'user'],
  ['gruop', 'group'],
  ['make_dirs', 'makedirs'],
  ['GROUP', 'group'],
  ['id', undefined],
  ['template', undefined],
])('%s is taken for %s', (word, meant) => {
  expect(nearest(word, names)).toBe(meant);
});

test('a hint is added only when there is one', () => {
  expect([didYouMean('usr', names), didYouMean('zzz', names)]).toEqual(["; did you mean 'user'?", '']);
});
