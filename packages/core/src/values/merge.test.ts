import { merged, mergeInto } from './merge';
import { repr } from './print';
import { dict } from './value';

const base = () => dict({ inner: dict({ a: 1 }), list: [1, 2], lost: dict({ a: 1 }) });
const update = () => dict({ added: [0], lost: null, list: [2, 3], inner: dict({ b: 2 }) });

test('mappings merge in place and keep their order, and all else is replaced', () => {
  const [target, source] = [base(), update()];
  mergeInto(target, source);
  expect(repr(target)).toBe("{'inner': {'a': 1, 'b': 2}, 'list': [2, 3], 'lost': None, 'added': [0]}");
  expect(target.get('added')).toBe(source.get('added'));
});

test('merged lists gain only new items', () => {
  expect(mergeInto(base(), update(), { mergeLists: true }).get('list')).toEqual([1, 2, 3]);
});

test('merged neither changes nor shares its sides', () => {
  const [left, right] = [base(), update()];
  merged(left, right).get('added').push(1);
  expect([left, right]).toEqual([base(), update()]);
});
