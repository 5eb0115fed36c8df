import { traverse } from './traverse';
import { dict } from './value';

const data = dict({
  app: dict({ ports: [80, 443], unset: null, name: 'shop' }),
  entries: ['first', dict({ on: 'word' }), new Map([[0, 'keyed']])],
  typed: new Map().set(80, 'http').set(true, 'yes').set(null, 'none').set('1', 'text').set(1, 'number'),
});

test.each([
  ['app:ports:1', 443],
  ['app:ports:-2', 80],
  ['app:ports:2', undefined],
  ['app:ports:0.5', undefined],
  ['app:unset', null],
  ['app:unset:deeper', undefined],
  ['app:name:0', undefined],
  ['entries:on', 'word'],
  ['entries:0', 'keyed'],
  ['typed:80', 'http'],
  ['typed:True', 'yes'],
  ['typed:None', 'none'],
  ['typed:1', 'text'],
  ['constructor', undefined],
])('%s leads to %p', (path, found) => {
  expect(traverse(data, path)).toBe(found);
});

test('another delimiter can part the steps', () => {
  expect(traverse(data, 'app|name', '|')).toBe('shop');
});
