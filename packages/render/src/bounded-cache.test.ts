import { BoundedCache } from './bounded-cache';

function madeFor(keys, limits) {
  const cache = new BoundedCache(limits);
  const made = [];
  for (const key of keys) cache.obtain(key, () => [made.push(key)]);
  return made;
}

test('drops the least recently used entry when there are too many', () => {
  expect(madeFor(['a', 'b', 'a', 'c', 'a', 'b'], { entries: 2, characters: 99 })).toEqual(['a', 'b', 'c', 'b']);
});

test('drops entries when the keys are too long together', () => {
  expect(madeFor(['aa', 'bb', 'ccc', 'bb', 'aa'], { entries: 9, characters: 5 })).toEqual(['aa', 'bb', 'ccc', 'aa']);
});

test('keeps what it has in the face of a key that can never fit', () => {
  expect(madeFor(['a', 'long', 'long', 'a'], { entries: 9, characters: 3 })).toEqual(['a', 'long', 'long']);
});
