import { dict } from '@brine/core';
import { compileTarget, parseTarget } from '.';

const answer = (expression, minion, type = 'compound') =>
  compileTarget(parseTarget(expression, { type }))({ id: 'web1', ...minion });

const grains = dict({
  os: 'Debian',
  kernel: 'Linux',
  ipv4: ['not an address', '10.1.2.3'],
  ipv6: ['2001:db8::1'],
  disks: [dict({ kind: 'ssd' }), dict({ kind: 'hdd' })],
});

test.each([
  ['G@os:linux and not db*', true],
  ['G@OS:Linux', true],
  ['G@os:lin*', false],
  ['P@os:linux', false],
  ['I@os:linux', false],
  [String.raw`P@os:\D+$`, true],
  [String.raw`P@os:\S+\Z`, true],
  ['P@os:(?:ubuntu|debian)', true],
  ['G|@disks|kind|hdd', true],
  ['S@10.0.0.0/255.0.0.0', true],
  ['S@2001:0DB8:0::1', true],
  ['S@11.0.0.0/8', false],
  ['not not web1', true],
])('%s gives %s', (expression, expected) => {
  expect(answer(expression, { grains, pillar: grains })).toBe(expected);
});

test('os:linux does not match another kernel', () => {
  expect(answer('G@os:linux', { grains: dict({ os: 'FreeBSD', kernel: 'FreeBSD' }) })).toBe(false);
});

test.each([
  ['G@a:b', undefined],
  ['not G@a:b', undefined],
  ['not I@a:b', undefined],
  ['not S@10.0.0.0/8', undefined],
  ['G@a:b or not G@a:b', undefined],
  ['G@a:b and web*', undefined],
  ['G@a:b and db*', false],
  ['G@a:b or web*', true],
])('for a minion never seen, %s gives %s', (expression, expected) => {
  expect(answer(expression, {})).toBe(expected);
});

test('an exact pillar target has no wildcards', () => {
  const pillar = dict({ db: dict({ password: 'secret' }) });
  const targets = ['db:password:secret', 'db:password:s*', 'db:*', '*:*:secret'];
  expect(targets.map((target) => answer(target, { pillar }, 'pillar_exact'))).toEqual([true, false, false, false]);
});
