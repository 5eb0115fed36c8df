import { describeError } from '@brine/core';
import { dumpYaml } from '@brine/formats';
import fc from 'fast-check';
import { readReturnedKeys } from './returned-keys';

const [A, B] = ['x3GXe7nnZxuAwJspPtiNhBMThiEUV9jCD0nA2CwNel4=', 'HLLL6Er5eX7ZgkGlDYJya9UzXcaMoXB2hVk8D3Tc+/0='];
const BOTH = [
  { id: 'web1', publicKey: A },
  { id: 'db1', publicKey: B },
];

const read = (text) => readReturnedKeys(text, 'keys');
const each = (print) => print('web1', A) + print('db1', B);
const streamed = (id, key) => `{\n    "${id}": "local:\\n    ${key}"\n}\n`;

function faultIn(text) {
  try {
    return read(text);
  } catch (error) {
    return describeError(error);
  }
}

// These are the shapes that Salt 3007 prints.
test.each([
  ['--out=json --static', `{\n    "web1": "local:\\n    ${A}",\n    "db1": "local:\\n    ${B}"\n}\n`],
  ['--out=json', each(streamed)],
  ['--out=json --out-indent=-1', each((id, key) => `{"${id}": "${key}"}\n`)],
  ['--out=yaml', each((id, key) => `${id}: "local:\\n    ${key}"\n`)],
  ['--out=yaml, of bare keys', each((id, key) => `${id}: ${key}\n`)],
  ['no --out', each((id, key) => `${id}:\n    local:\n        ${key}\n`)],
  ['--force-color', each((id, key) => `\u001b[0;36m${id}\u001b[0;0m:\n    \u001b[0;32m${key}\u001b[0;0m\n`)],
  ['-v', `Executing job with jid 20260102030405060708\n${'-'.repeat(43)}\n\n${each(streamed)}`],
  ['--summary', `${each(streamed)}\n\n${'-'.repeat(43)}\nSummary\n${'-'.repeat(43)}\n# of minions targeted: 2\n`],
  [
    '-b 1',
    each((id, key) => `\nExecuting run on ['${id}']\n\n{\n"retcode": 0,\n"jid": "2026",\n"${id}": "${key}"\n}\n`),
  ],
  [
    'cmd.run_all, and JSON from the minion too',
    each((id, key) => JSON.stringify({ [id]: { pid: 7, retcode: 0, stdout: `{\n    "local": "${key}"\n}` } })),
  ],
  ['a warning before the key', each((id, key) => `${id}: "[WARNING ] a remark\\nlocal:\\n    ${key}"\n`)],
  ['Windows line ends and a byte-order mark', `\uFEFF${each(streamed).replaceAll('\n', '\r\n')}`],
  ['a second attempt appended', `{"db1": "Minion did not return. [No response]"}${each(streamed)}${each(streamed)}`],
])('reads the output with %s', (_, text) => {
  expect(read(text)).toEqual({ keys: BOTH, others: new Map() });
});

test('tells what each minion without a key said instead', () => {
  const returns = {
    web1: A,
    db1: 'Minion did not return. [Not connected]',
    db2: { retcode: 127, stdout: '', stderr: 'sh: brine-call: not found\nmore' },
    db3: `the checksum ${B} is wrong`,
    db4: false,
  };
  const { keys, others } = read(JSON.stringify(returns));
  expect(keys).toEqual([BOTH[0]]);
  expect(Object.fromEntries(others)).toEqual({
    db1: returns.db1,
    db2: 'sh: brine-call: not found',
    db3: returns.db3,
    db4: 'False',
  });
});

test.each([
  [`{"web1": "${A}"}{"web1": "${B}"}`, 'web1 has two keys'],
  [`{"web1": "${A}", "db1": "${A}"}`, 'web1 and db1 have the same key'],
  [`web1: ${A}\n1.10: ${B}\n`, 'keys:2:1: 1.1 is not a minion id: put it in quotes'],
  [`{"../web1": "${A}"}`, 'cannot hold a slash'],
  [`{"web1": "${A}"}\n{"db1": "HLLL`, 'keys:2:14: expected a closing quote, but the JSON text ends'],
  [A, 'keys holds no mapping of minions to keys'],
])('refuses %s', (text, fault) => {
  expect(faultIn(text)).toContain(fault);
});

test('any id keeps its key, in each format', () => {
  const id = fc.oneof(fc.stringMatching(/^[\w .:#{'"é-]{3,12}$/), fc.constantFrom('010', 'no', 'jid', 'Summary'));
  const key = fc.uint8Array({ minLength: 32, maxLength: 32 }).map((bytes) => Buffer.from(bytes).toString('base64'));
  const property = fc.property(id, key, (id, publicKey) => {
    for (const text of [
      JSON.stringify({ [id]: publicKey }, null, 4),
      dumpYaml(new Map([[id, publicKey]]), { flow: false }),
    ]) {
      expect(read(text).keys).toEqual([{ id, publicKey }]);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
