import { dict } from '@brine/core';
import { compileTarget, parseTarget } from './index';

test.each([
  ['I@role:db', undefined],
  ['not I@role:db', undefined],
  ['I@site:north', true],
  ['not I@site:north', false],
  ['I@_errors:*', true],
  ['db* or I@role:db', true],
  ['not G@role:db', true],
])('where pillar has failed to render in part, %s gives %s', (expression, answer) => {
  const minion = { id: 'db1', grains: dict(), pillar: dict({ site: 'north', _errors: ['the remote is lost'] }) };
  expect(compileTarget(parseTarget(expression, { type: 'compound' }))(minion)).toBe(answer);
});
