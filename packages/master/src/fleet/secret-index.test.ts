import { dict } from '@brine/core';
import { SecretIndex } from './secret-index';

const keyOf = (host) => `-----BEGIN PRIVATE KEY-----\n${`${host}-`.repeat(12)}\n-----END PRIVATE KEY-----`;
const known = ['abc', '5432', 'correct-horse', keyOf('web1'), keyOf('web2')];

test.each([
  ['nothing here, abcd', []],
  [
    ['abc', 5432],
    ['abc', '5432'],
  ],
  [dict({ 'a correct-horse!': 1 }), ['correct-horse']],
  [keyOf('web2').replaceAll('\n', '\n    '), [keyOf('web2')]],
  [JSON.stringify(keyOf('web1')), [keyOf('web1')]],
])('%j holds %j', (value, found) => {
  expect(new SecretIndex(() => known).within(value)).toEqual(found);
});

test('one that is added after the first search is found too', () => {
  const index = new SecretIndex(() => []);
  expect(index.within('late-comer')).toEqual([]);
  index.add(['late-comer']);
  expect(index.within('late-comer')).toEqual(['late-comer']);
});
