import { dict, fromPlain } from '@brine/core';
import { formatOutput } from '@brine/output';
import fc from 'fast-check';
import { isNested, parseNested } from './nested';
import { parseReturns } from './returns';

const word = fc.stringMatching(/^[a-z][a-z0-9.:/ -]{0,8}[a-z]$/);
const { grain } = fc.letrec((tie) => ({
  grain: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(word, fc.integer(), fc.boolean(), fc.constant(null)),
    fc.array(tie('grain'), { minLength: 1, maxLength: 3 }),
    fc.dictionary(word, tie('grain'), { maxKeys: 3 }),
  ),
}));
const fleets = fc
  .dictionary(word, fc.dictionary(word, grain, { maxKeys: 4 }), { minKeys: 1, maxKeys: 3 })
  .map((plain) => fromPlain(plain));
const holds = (property) => fc.assert(fc.property(fleets, property), { seed: 7, numRuns: 100 });
const printed = (outputter, data) => formatOutput(outputter, data, { color: false });
const streamed = (outputter, fleet) => Array.from(fleet, (entry) => printed(outputter, new Map([entry]))).join('');

it.each(['json', 'yaml'])('reads what salt prints as %s, with --static or without', (outputter) =>
  holds((fleet) => {
    expect(parseReturns(printed(outputter, fleet), 'f')).toEqual(fleet);
    expect(parseReturns(streamed(outputter, fleet), 'f')).toEqual(fleet);
  }),
);

it("reads salt's default layout", () =>
  holds((fleet) => {
    const text = streamed('nested', fleet);
    expect(isNested(text)).toBe(true);
    expect(parseNested(text, 'f')).toEqual(fleet);
  }));

it('keeps a release as text in that layout', () => {
  const fleet = dict({ web1: dict({ osrelease: '12', osmajorrelease: 12, domain: '' }) });
  expect(parseNested(printed('nested', fleet), 'f')).toEqual(fleet);
});

it('lets a late return stand for a minion that was given up on', () => {
  expect(parseReturns('{"a": "Minion did not return."} {"a": {}} {"a": false}', 'f')).toEqual(dict({ a: dict() }));
});

it.each([
  ['{"a": {"os": 1}}\n{"a": {"os": 2}}', "f has two different entries for the minion 'a'"],
  ['{"a": {}}\n{"b": {', 'the JSON text ends'],
  ['- web1\n', 'not a list'],
  ['no: {}\n', 'put the id in quotes'],
  ['007: {}\n', 'put the id in quotes'],
  ['# Nothing.\n', 'names no minion'],
])('refuses %j', (text, message) => expect(() => parseReturns(text, 'f')).toThrow(message));
