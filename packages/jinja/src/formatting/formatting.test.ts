import { render } from '../test-rendering';

test.each([
  ["'%s %r %a %5s|%-5s|%.2s %c %%' % (none, 'é', 'é', 'a', 'b', 'xyz', 65)", "None 'é' '\\xe9'     a|b    |xy A %"],
  ["'%05d %+d %#x %o %X %*d %d' % (-42, 1, 255, 8, 255, 4, 7, 2.9)", '-0042 +1 0xff 10 FF    7 2'],
  [
    "'%.0f %.2f %.1f %e %g %g %.3G' % (2.5, 2.675, 1e22, 1234.5, 1e-5, 100000, 1e10)",
    '2 2.67 10000000000000000000000.0 1.234500e+03 1e-05 100000 1E+10',
  ],
  ["'%(a)s-%(b)03d' % {'a': 1, 'b': 2}, '%s' % [1, 2]", "('1-002', '[1, 2]')"],
])('percent: %s', (expression, expected) => {
  expect(render(`{{ ${expression} }}`)).toBe(expected);
});

test.each([
  [
    "'{} {!r} {{}}'.format(1.0, 'a'), '{1}{0}'.format('a', 'b'), '{d[k]} {d.k} {l[0]}'.format(d={'k': 1}, l=[2])",
    "(\"1.0 'a' {}\", 'ba', '1 1 2')",
  ],
  ["'{:>{w}}|{:*^6}|{:<4}|{:.2}'.format('a', 'b', 1, 'xyz', w=3)", '  a|**b***|1   |xy'],
  [
    "'{:,} {:09,} {:#_b} {:+.1%} {:08.2f} {:.3} {:c}'.format(10 ** 7, 1234, 255, 0.256, -3.14159, 100.0, 65)",
    '10,000,000 0,001,234 0b1111_1111 +25.6% -0003.14 1e+02 A',
  ],
])('format: %s', (expression, expected) => {
  expect(render(`{{ ${expression} }}`)).toBe(expected);
});

test.each([
  [
    "'a well-known text--with dashes and anunbreakablylongword' | wordwrap(12)",
    'a well-known\ntext--with\ndashes and a\nnunbreakably\nlongword',
  ],
  ["'anunbreakablylongword stays' | wordwrap(5, false, '|')", 'anunbreakablylongword|stays'],
  [
    "{'z': ['a' * 40, 'b' * 40], 'a': (1,)} | pprint",
    "{'a': (1,),\n 'z': ['aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa',\n       'bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb']}",
  ],
  [
    "('many words ' * 9) | pprint",
    "('many words many words many words many words many words many words many words '\n 'many words many words ')",
  ],
])('layout: %s', (expression, expected) => {
  expect(render(`{{ ${expression} }}`)).toBe(expected);
});

test.each([
  ["'%s %s' % 1", 'more fields'],
  ["'%s' % (1, 2)", 'fewer fields'],
  ["'%d' % 'a'", 'expected a number'],
  ["'100%' % ()", 'more fields'],
  ["'{:d}'.format('a')", 'does not suit'],
  ["'{} {0}'.format(1)", 'cannot mix'],
  ["'{'.format()", "single '{'"],
  ["'{a}'.format()", 'no value for {a}'],
])('refuses %s', (expression, message) => {
  expect(() => render(`{{ ${expression} }}`)).toThrow(message);
});
