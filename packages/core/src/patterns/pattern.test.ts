import fc from 'fast-check';
import { escapeRegex, Pattern } from './pattern';
import { PatternError } from './scanner';

const raw = String.raw;

test.each([
  ['a$', 'a\n', 'a'],
  ['a$', 'a\nb', undefined],
  [raw`a\Z`, 'a\n', undefined],
  [raw`(?m)\Ab`, 'a\nb', undefined],
  ['(?m)^b$', 'a\nb\nc', 'b'],
  ['(?m)a$', 'a\r\n', undefined],
  ['a.b', 'a\rb', 'a\rb'],
  ['a.b', 'a\nb', undefined],
  ['(?s)a.b', 'a\nb', 'a\nb'],
  [raw`\w+`, '-café_1-', 'café_1'],
  [raw`(?a)\w+`, 'café', 'caf'],
  [raw`\d`, '٣', '٣'],
  [raw`\bt\b`, 'été', undefined],
  [raw`[\W\d]+`, 'é-1_', '-1'],
  [raw`[^\S\n]+`, 'a\n \u00a0b', ' \u00a0'],
  [raw`(?P<q>['"]).*?(?P=q)`, `"a'b"`, `"a'b"`],
  [raw`(a)\1[0]`, 'aa0', 'aa0'],
  ['WEB(?i)', 'web', 'web'],
  ['(?i:[a-c]x)y', 'BXY BXy', 'BXy'],
  ['(?i)a(?-i:b)', 'AB Ab', 'Ab'],
  ['(?x) a \\  b  # why\n [ ]', 'a b ', 'a b '],
  ['a(?#why)+', 'aa', 'aa'],
  [raw`\-\_\"\/\ `, '-_"/ ', '-_"/ '],
  ['{a}{}]', '{a}{}]', '{a}{}]'],
  ['a{,2}', 'aaa', 'aa'],
  ['[]a-]+', 'x]-a', ']-a'],
  [raw`\101\x41\u0041\U0001F600`, 'AAA😀', 'AAA😀'],
])('%j finds in %j: %j', (source, text, found) => {
  expect(new Pattern(source).search(text)?.text).toBe(found);
});

test.each([
  ['a(b', "this '(' is never closed", 1],
  ['ab)', "this ')' closes nothing", 2],
  ['a[b', "this '[' is never closed", 1],
  ['*a', 'nothing here to repeat', 0],
  ['a**', 'nothing here to repeat', 2],
  ['a{2,1}', 'the least count', 1],
  ['[z-a]', 'bad character range z-a', 1],
  [raw`\q`, raw`bad escape \q`, 0],
  ['a\\', 'nothing follows', 1],
  [raw`(a)\2`, 'refers to no group', 3],
  ['(?<n>a)', '(?P<name>...)', 0],
  ['(?P<n>a)(?P<n>b)', 'two groups', 8],
  ['(a)(?(1)b)', 'conditional groups are not supported', 3],
  ['(?>a)', 'atomic groups are not supported', 0],
  ['a++', 'possessive repeats are not supported', 1],
  [raw`(a)(?i:\1)`, 'only if the whole pattern does', 7],
])('%j is refused: %s', (source, reason, offset) => {
  const fault = expect.objectContaining({ reason: expect.stringContaining(reason), offset });
  expect(() => new Pattern(source)).toThrow(fault);
});

test('a pattern past a limit is refused', () => {
  expect(() => new Pattern('('.repeat(1000))).toThrow('nest over 200 deep');
  expect(() => new Pattern('a'.repeat(30_001))).toThrow('at most 30000 characters');
  expect(() => new Pattern('(a)'.repeat(10_000)).search('a')).toThrow('too complex');
});

test('options are flags for the whole pattern', () => {
  const options = { ignoreCase: true, multiline: true, dotAll: true, verbose: true };
  expect(new Pattern('^ b . c $', options).search('a\nB\nC\nd')?.text).toBe('B\nC');
});

test('match holds to the start, and fullmatch to both ends', () => {
  const pattern = new Pattern('a|ab');
  expect([pattern.match('ba'), pattern.match('ab')?.text, pattern.fullmatch('ab')?.text]).toEqual([
    undefined,
    'a',
    'ab',
  ]);
  expect(pattern.fullmatch('a\n')).toBeUndefined();
});

test('a match has its place and its groups', () => {
  const named = new Map([['last', 'c']]);
  const expected = { text: 'ac', start: 1, end: 3, groups: ['a', null, 'c'], named };
  expect(new Pattern('(a)(b)?(?P<last>c)').search('-ac')).toEqual(expected);
});

test.each([
  ['(?P<k>a)(b)?', raw`<\1\2\g<k>\g<0>>`, 'a', '<aaa>'],
  ['(a)', raw`\g<1>0\n\\\.$1\101`, 'a', 'a0\n\\\\.$1A'],
  ['x*', '-', 'axb', '-a--b-'],
  [raw`\B`, '-', 'a😀b', 'a😀b'],
])('%j is replaced by %j', (source, template, text, result) => {
  expect(new Pattern(source).substitute(text, template)).toBe(result);
});

test('a wrong replacement is refused even where nothing matches', () => {
  expect(() => new Pattern('(a)').substitute('', raw`\2`)).toThrow("no group '2'");
  expect(() => new Pattern('a').substitute('', raw`\d`)).toThrow('bad escape');
});

test('a count limits replacing and splitting', () => {
  expect(new Pattern('a').substitute('aaa', ({ start }) => String(start), 2)).toBe('01a');
  expect(new Pattern('(,)|;').split('a,b;c,d', 2)).toEqual(['a', ',', 'b', null, 'c,d']);
});

test('escaped text matches itself, also in a verbose pattern', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'binary-ascii' }), fc.boolean(), (text, verbose) => {
      expect(new Pattern(escapeRegex(text), { verbose }).fullmatch(text)?.text).toBe(text);
    }),
    { seed: 1 },
  );
});

test('any source is either refused with its reason, or runs', () => {
  const unit = fc.constantFrom(...raw`a ( ) (? (?: (?i: (?= [ ] ^ $ - { } , 1 * + ? | \ \d P<n>`.split(' '));
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 8 }), (source) => {
      try {
        expect(new Pattern(source).substitute('a-1', raw`\g<0>`)).toBe('a-1');
      } catch (error) {
        expect(error).toBeInstanceOf(PatternError);
        expect(error.reason).not.toContain('too complex');
      }
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test('a match that backtracks without end is given up, and the pattern stays usable', () => {
  const pattern = new Pattern('(a*)*b');
  expect(() => pattern.search('a'.repeat(60))).toThrow("the regex '(a*)*b' backtracks too much");
  expect(pattern.match('aab')?.text).toBe('aab');
});
