import { fromPlain, toPlain } from '@brine/core';
import { compileExplanation } from './explain';
import { parseTarget } from './parse';

const minion = {
  id: 'web1',
  grains: fromPlain({ os: 'Debian', kernel: 'Linux', ipv4: ['192.0.2.7'], roles: ['web', 'a:b'], url: 'http://x' }),
  pillar: fromPlain({
    users: { ann: { shell: 'zsh', key: 'k' }, bob: { shell: 'sh' } },
    disks: [{ size: 5, id: 'x' }],
  }),
};

function explained(expression, subject = minion) {
  const target = parseTarget(expression, { type: 'compound', nodegroups: fromPlain({ front: 'web* or E@lb' }) });
  return compileExplanation(target)(subject).map(({ term, matched, values }) => [term, matched, toPlain(values)]);
}

test.each([
  ['G@os:deb*', true, { os: 'Debian' }],
  ['G@os:linux', true, { os: 'Debian', kernel: 'Linux' }],
  ['P@roles:db', false, { roles: ['web', 'a:b'] }],
  ['G@roles:a:b', true, { roles: ['web', 'a:b'] }],
  ['G@url:http://x', true, { url: 'http://x' }],
  ['G@rack:1', false, {}],
  ['I@users:ann', true, { users: ['ann', 'bob'] }],
  ['I|@users|bob|shell|zsh', false, { 'users|bob|shell': 'sh' }],
  ['I@users:*:shell:zsh', true, { 'users:ann:shell': 'zsh', 'users:bob:shell': 'sh' }],
  ['I@disks:size:5', true, { 'disks:0:size': 5 }],
  ['S@192.0.2.0/24', true, { ipv4: ['192.0.2.7'] }],
  ['L@db1,db2', false, { id: 'web1' }],
])('%s', (term, matched, values) => {
  expect(explained(term)).toEqual([[term, matched, values]]);
});

test('every term is asked, inside nodegroups and under not, and unknown grains give no answer', () => {
  expect(explained('N@front and not G@os:Debian', { id: 'web1' })).toEqual([
    ['web*', true, { id: 'web1' }],
    ['E@lb', false, { id: 'web1' }],
    ['G@os:Debian', undefined, {}],
  ]);
});

test('a target of too many terms is refused', () => {
  expect(() => explained(Array(101).fill('a').join(' or '))).toThrow('more than 100 terms');
});
