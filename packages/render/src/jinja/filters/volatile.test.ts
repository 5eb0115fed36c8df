import { renderJinja } from '../../scope.fixture';

test.each([
  ['none | strftime', /^\d{4}-\d\d-\d\d$/, true],
  ['12 | random_str', /^[\w+/]{12}$/, true],
  ["99 | random_hash('sha1')", /^[\da-f]{40}$/, true],
  ["'AC:DE:48' | gen_mac", /^AC:DE:48(:[\dA-F]{2}){3}$/, true],
  ['[1, 2] | random_shuffle', /^\[(1, 2|2, 1)]$/, true],
  ['[1, 1] | random', /^1$/, true],
  ["'2024-05-01 13:05' | date_format('%a %-d %b %I:%M %p, week %V')", /^Wed 1 May 01:05 PM, week 18$/, false],
  ["1457456400 | strftime('%s')", /^1457456400$/, false],
  ["[1, 2] | random_sample(1, seed='a')", /^\[[12]]$/, false],
])('%s tells the scope if it cannot be repeated', (expression, expected, isVolatile) => {
  const draw = jest.fn((make) => make());
  expect(renderJinja(`{{ ${expression} }}`, { draw })).toMatch(expected);
  expect(draw.mock.calls.length > 0).toBe(isVolatile);
});
