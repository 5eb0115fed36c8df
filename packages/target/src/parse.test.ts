import { BrineError, decode, describeError, dict, encode } from '@brine/core';
import fc from 'fast-check';
import { compileTarget, impliedTargetType, listedIds, parseTarget, TARGET_TYPES, targetSchema } from '.';

const nodegroups = dict({
  either: 'a or b',
  ids: ['web1', 7],
  spaced: 'web1 web2,web3',
  regex: 'web[12]',
  words: ['G@model:Vault Mini', 'or', 'a'],
  ping: 'N@pong',
  pong: 'a or N@ping',
  broken: 'a and',
  unset: null,
});
const compound = (expression) => parseTarget(expression, { type: 'compound', nodegroups });

/** The error's first line, and its excerpt from the caret on. */
function faultOf(expression, type = 'compound') {
  try {
    return parseTarget(expression, { type, nodegroups });
  } catch (error) {
    const [message, line, caret] = describeError(error).split('\n');
    return [message, line.slice(caret.indexOf('^'))];
  }
}

test.each([
  ['(a or b)and c', '( a or b ) and c'],
  ['not(a)', 'not a'],
  ['a not b', 'a and not b'],
  ['a or b and not c', 'a or ( b and ( not c ) )'],
  ['(E@web(1|2))', 'E@web(1|2)'],
  [String.raw`(E@a\) or E@[)])`, String.raw`E@a\) or E@[)]`],
  ['N@either and c', '( a or b ) and c'],
  ['N@ids', 'L@web1,7'],
  ['N@spaced', 'L@web1,web2,web3'],
  ['N@regex', 'E@web[12]'],
  ['N@words', ['G@model:Vault Mini', 'or', 'a']],
])('%s means %s', (written, meant) => {
  expect(compound(written)).toEqual(compound(meant));
});

test('a word that begins with an operator is a glob', () => {
  expect(compound('notes')).toEqual({ kind: 'glob', pattern: 'notes' });
});

test.each([
  ['', 'it ends where', ''],
  ['a and', 'it ends where', ''],
  ['a and or b', "not 'or'", 'or b'],
  ['a b', "expected 'and' or 'or'", 'b'],
  ['a and (b or c', 'never closed', '(b or c'],
  ['a) or b', 'closes nothing', ') or b'],
  ['not ()', "not ')'", ')'],
  ['not g@os:x', 'none of the matchers', 'g@os:x'],
  ['not G@os and a', "expected ':'", ' and a'],
  ['not L@ or a', 'nothing here to match', ' or a'],
  ['not E@web[1', "'[' is never closed", '[1'],
  ['not P@os:(a:b', "'(' is never closed", '(a:b'],
  ['not S@10.1', 'expected an IP address', '10.1'],
  ['S@10.0.0.0/33', 'expected an IP address', '10.0.0.0/33'],
  ['S@10.1.2.3/8', 'did you mean 10.0.0.0/8?', '10.1.2.3/8'],
  ['not N@eithre', "did you mean 'either'?", 'eithre'],
  ['N@ping', 'ping -> pong -> ping', 'ping'],
  ['N@broken', "the nodegroup 'broken' is not valid", ''],
  ['N@unset', 'must be a compound target', 'unset'],
])('%j is refused: %s', (expression, reason, fromCaret) => {
  expect(faultOf(expression)).toEqual([expect.stringContaining(reason), fromCaret]);
});

test('targets past a limit are refused', () => {
  expect(() => compound('not '.repeat(33) + 'a')).toThrow('more than 32 deep');
  expect(() => compound('('.repeat(20_000))).toThrow('more than 32 deep');
  expect(() => compound('a'.repeat(1_000_001))).toThrow('1000000 characters');
  expect(() => compound(`G@${'a:'.repeat(65)}a`)).toThrow('more than 64 keys');
  expect(() => compound(`G@${'*:'.repeat(9)}a`)).toThrow('more than 8');
  const doubling = new Map(Array.from({ length: 30 }, (_, n) => [n, n ? `N@${n - 1} or N@${n - 1}` : 'a*']));
  expect(() => parseTarget('29', { type: 'nodegroup', nodegroups: doubling })).toThrow('10000 matchers');
});

test('the deepest target still crosses the wire', () => {
  const target = compound(`${'a or b and ('.repeat(32)}c${')'.repeat(32)}`);
  expect(targetSchema.parse(decode(encode(target)))).toEqual(target);
});

test.each([
  ['web*', 'glob'],
  ['not', 'glob'],
  ['android or', 'compound'],
  ['ops@host', 'glob'],
  ['not web*', 'compound'],
  ['(a)or(b)', 'compound'],
  ['G@os:linux', 'compound'],
  ['(I|@a|b)', 'compound'],
])('%s with no type is a %s target', (expression, type) => {
  expect(impliedTargetType(expression)).toBe(type);
});

test('a list names its ids once each, and only where naming one selects it', () => {
  expect(listedIds(parseTarget('a, b c,a,', { type: 'list' }))).toEqual(['a', 'b', 'c']);
  expect(listedIds(compound('L@a or N@ids or not L@b or L@c and d*'))).toEqual(['a', 'web1', '7']);
});

test('any formula, however it is spaced, selects as its logic says', () => {
  const bracket = fc.constantFrom(
    (text) => `(${text})`,
    (text) => `( ${text} )`,
  );
  const { formula } = fc.letrec((tie) => ({
    formula: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom('a', 'L@a,b', 'E@(a|c)', 'b*').map((text) => ({ text, holds: text !== 'b*' })),
      fc
        .tuple(tie('formula'), bracket)
        .map(([inner, wrap]) => ({ text: `not${wrap(inner.text)}`, holds: !inner.holds })),
      fc.tuple(tie('formula'), tie('formula'), fc.boolean(), bracket).map(([left, right, isAnd, wrap]) => ({
        text: wrap(`${left.text} ${isAnd ? 'and' : 'or'} ${right.text}`),
        holds: isAnd ? left.holds && right.holds : left.holds || right.holds,
      })),
    ),
  }));
  fc.assert(
    fc.property(formula, ({ text, holds }) => compileTarget(compound(text))({ id: 'a' }) === holds),
    { seed: 1, numRuns: 500 },
  );
});

test('any text is refused with a caret, or gives a target that crosses the wire and has an answer', () => {
  const unit = fc.constantFrom(
    ' ',
    ' and ',
    ' or ',
    'not ',
    ...'G@ P@ E@ S@ N@ L@ ( ) [ ] * : \\ a ids ::1 /'.split(' '),
  );
  const minion = { id: 'a', grains: dict({ a: dict({ a: ['a'] }), ipv6: ['::1'] }), pillar: dict() };
  fc.assert(
    fc.property(fc.string({ unit }), fc.constantFrom(...TARGET_TYPES), (expression, type) => {
      let target;
      try {
        target = parseTarget(expression, { type, nodegroups });
      } catch (error) {
        return error instanceof BrineError && error.message.endsWith('^');
      }
      return typeof compileTarget(targetSchema.parse(decode(encode(target))))(minion) === 'boolean';
    }),
    { seed: 1, numRuns: 3000 },
  );
});
