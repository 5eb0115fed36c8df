import { BrineError, describeError, repr } from '@brine/core';
import fc from 'fast-check';
import { failure, render } from '../test-rendering';

const seeded = { seed: 31, numRuns: 300 };

test.each([
  ['a\n{% if x %}', "main:2:4: this 'if' is never closed with 'endif'"],
  ['{% for a in b %}\n{% endif %}', "main:2:4: unexpected 'endif': the 'for' on line 1 needs 'endfor'"],
  ['{% else %}', "main:1:4: unexpected 'else': no tag is open here"],
  ['{% inclde "a" %}', "main:1:4: unknown tag 'inclde'; did you mean 'include'?"],
  ['{{ a | lowr }}', "main:1:8: unknown filter 'lowr'; did you mean 'lower'?"],
  ['{{ a is defind }}', "main:1:9: unknown test 'defind'; did you mean 'defined'?"],
  ['{{ a b }}', "main:1:6: expected the end of the tag, found 'b'"],
  ['{{ 1 + }}', 'main:1:8: expected an expression, found the end of the tag'],
  ['{{ f(1] }}', "main:1:7: expected ')', found ']'"],
  ['{{ a', "main:1:1: this '{{' is never closed"],
  ['{{ "a }}', 'main:1:4: this string is never closed'],
  ['{# a', "main:1:1: this comment is never closed with '#}'"],
  ['{{ a ? b }}', "main:1:6: unexpected character '?'; write 'A if CONDITION else B'"],
  ['{% break %}', "main:1:4: 'break' is outside a loop"],
  ['{% set d["a"] = 1 %}', 'main:1:9: cannot assign to an item; use {% do d.update({...}) %}'],
])('%j is refused at its fault', async (template, message) => {
  expect(describeError(await failure(template)).split('\n')[0]).toBe(message);
});

test('any run of fragments renders, or fails at a place in the template', () => {
  const words = '{{ }} {% %} {# #} - + ( ) [ ] { } , : . | = * ~ " \' \\ \n 1 1.5 x not in is if else endif for endfor';
  const tags = 'set endset macro endmacro call block endblock raw endraw include list';
  const fragments = fc.array(fc.constantFrom(...`${words} ${tags}`.split(' ')), { maxLength: 12 });
  const opening = fc.constantFrom('', '{{ ', '{% ', '{{ x ', '{% for x in ');
  const property = fc.property(opening, fragments, fc.constantFrom('', ' }}', ' %}'), (open, parts, close) => {
    const template = open + parts.join(' ') + close;
    try {
      render(template, { variables: { x: [1] } });
    } catch (error) {
      expect(error).toBeInstanceOf(BrineError);
      expect(template.split('\n')[error.place.line - 1]).toBe(error.sourceLine);
    }
  });
  fc.assert(property, { ...seeded, numRuns: 2000 });
});

test('a printed value reads back as itself', () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(fc.constant(null), fc.boolean(), fc.integer(), fc.string({ unit: 'binary' }), fc.string()),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.array(fc.tuple(fc.string(), tie('value')), { maxLength: 3 }).map((entries) => new Map(entries)),
    ),
  }));
  fc.assert(
    fc.property(value, (item) => render(`{{ [${repr(item)}] }}`) === repr([item])),
    seeded,
  );
});

test('brackets that precedence implies change nothing', () => {
  const levels = [['or'], ['and'], ['+', '-'], ['*']];
  const operator = fc.constantFrom(...levels.flatMap((symbols, level) => symbols.map((symbol) => ({ symbol, level }))));
  const leaf = fc.nat(9).map((digit) => ({ bare: `${digit}`, full: `${digit}`, level: levels.length }));
  const bracketed = (side, lowest) => (side.level < lowest ? `(${side.bare})` : side.bare);
  const { tree } = fc.letrec((tie) => ({
    tree: fc.oneof(
      { maxDepth: 4 },
      leaf,
      fc.tuple(tie('tree'), operator, tie('tree')).map(([left, { symbol, level }, right]) => ({
        bare: `${bracketed(left, level)} ${symbol} ${bracketed(right, level + 1)}`,
        full: `(${left.full} ${symbol} ${right.full})`,
        level,
      })),
    ),
  }));
  fc.assert(
    fc.property(tree, ({ bare, full }) => render(`{{ ${bare} }}`) === render(`{{ ${full} }}`)),
    seeded,
  );
});

test('a raw block gives back any text, whatever its line endings were', () => {
  const lines = fc.array(fc.string({ unit: fc.constantFrom('{{', '{%', '%}', '#}', '{#', '-', ' ', 'é') }));
  const property = fc.property(lines, fc.constantFrom('\n', '\r\n', '\r'), (parts, newline) => {
    expect(render(`{% raw %}${parts.join(newline)}{% endraw %}`)).toBe(parts.join('\n'));
  });
  fc.assert(property, seeded);
});
