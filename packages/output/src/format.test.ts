import { parseJson, parseYaml } from '@brine/formats';
import { formatOutput, OUTPUTTERS, STATE_OUTPUTS } from '.';

const PLAIN = { color: false, stateOutput: 'full', stateVerbose: true };
const format = (outputter, yaml, options) => formatOutput(outputter, parseYaml(yaml, 'data'), { ...PLAIN, ...options });

test('nested', () => {
  expect(
    format('nested', 'web1: {roles: ["a\\nb", 1.0], args: [[a, {b: [~]}]], empty: "", ports: {10: a, 9: b}}'),
  ).toBe(
    `web1:
    ----------
    args:
        |_
          - a
          |_
            ----------
            b:
                - None
    empty:
    ports:
        ----------
        9:
            b
        10:
            a
    roles:
        - a
          b
        - 1.0
`,
  );
});

test.each([
  ['json', '{web1: [é, 1.0]}', {}, '{\n    "web1": [\n        "é",\n        1.0\n    ]\n}\n'],
  ['json', '{web1: true}', { indent: -1 }, '{"web1": true}\n'],
  ['yaml', '{web1: {b: [1], a: "no"}}', {}, "web1:\n  a: 'no'\n  b:\n  - 1\n"],
  ['yaml', '{web1: [1]}', { indent: -1 }, '{web1: [1]}\n'],
  ['txt', '{web1: "a\\nb", db1: {c: [d]}}', {}, "web1: a\nweb1: b\ndb1: {'c': ['d']}\n"],
  ['quiet', '{web1: true}', {}, ''],
  ['newline_values_only', '{web1: [a, 1], db1: true}', {}, 'a\n1\nTrue\n'],
  ['raw', '{web1: {b: 1, a: ~}}', {}, "{'web1': {'b': 1, 'a': None}}\n"],
  ['pprint', `{w: {b: ${'x'.repeat(62)}, a: [1, 2]}}`, {}, `{'w': {'a': [1, 2],\n       'b': '${'x'.repeat(62)}'}}\n`],
  ['key', '{minions_pre: [], minions: [web1, db1]}', {}, 'Accepted Keys:\ndb1\nweb1\nUnaccepted Keys:\n'],
  ['key', '{minions: {web1: "68:64"}}', {}, 'Accepted Keys:\nweb1:  68:64\n'],
  ['key', '{web1: true}', {}, 'web1:\n    True\n'],
  ['nested', '{web1: true}', { color: true }, '\x1b[0;36mweb1\x1b[0;0m:\n\x1b[0;1;33m    True\x1b[0;0m\n'],
])('%s of %s with %j', (outputter, yaml, options, expected) => {
  expect(format(outputter, yaml, options)).toBe(expected);
});

describe('control characters from a minion', () => {
  const text = 'a\x1b[2J\x9b\x07\b\r\x7f\u202eb';
  const quoted = JSON.stringify(text);
  const fields = ['comment', 'start_time', 'duration', '__source__', 'warnings'].map((name) => `"${name}": ${quoted}`);
  const state = `{"result": false, "changes": {${quoted}: ${quoted}}, ${fields.join()}}`;
  const run = `{${JSON.stringify(Array(4).fill(text).join('_|-'))}: ${state}}`;
  const samples = [
    quoted,
    `{${quoted}: ${run}}`,
    `{${quoted}: [${quoted}]}`,
    `{"minions": {${quoted}: ${quoted}}, "local": [${quoted}]}`,
  ];

  test.each(OUTPUTTERS)('never pass through %s', (outputter) => {
    for (const sample of samples) {
      for (const stateOutput of STATE_OUTPUTS) {
        expect(formatOutput(outputter, parseJson(sample, 'data'), { ...PLAIN, stateOutput })).toMatch(/^[\n -~]*$/);
      }
    }
  });

  test('survive as data in JSON and YAML', () => {
    expect(JSON.parse(formatOutput('json', text, PLAIN))).toBe(text);
    expect(parseYaml(formatOutput('yaml', text, PLAIN), 'data')).toBe(text);
  });

  test('a newline in a key cannot start a line of its own', () => {
    expect(format('nested', '{"a\\ndb1": 1}')).toBe('a\\ndb1:\n    1\n');
  });
});
