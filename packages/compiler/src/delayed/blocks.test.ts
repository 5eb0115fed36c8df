import { BrineError, describeError } from '@brine/core';
import fc from 'fast-check';
import { cutBlocks, rendererLineOf } from './blocks';

const SEEDED = { seed: 5, numRuns: 300 };

const cut = (...lines) => cutBlocks(lines.join('\n'), 's.sls');

function faultOf(...lines) {
  try {
    cut(...lines);
  } catch (error) {
    return describeError(error).split('\n')[0];
  }
  return undefined;
}

it.each([
  ['#!delayed_block a', { isScoped: false, limit: undefined }],
  ['#!delayed_block a scoped delayed_repeat_limit=3', { isScoped: true, limit: 3 }],
  ['  #! delayed_block\ta  repeat_limit  =  None  # scoped', { isScoped: false, limit: Infinity }],
  ['#!delayed_block a delayed_render_limit=2 scoped\r', { isScoped: true, limit: 2 }],
])('reads %j', (tag, options) => {
  expect(cut(tag, '#!end_delayed_block').blocks).toMatchObject([{ name: 'a', ...options }]);
});

it.each(['#! delayed until Monday', '# #!delayed_block a', "a: '#!delayed_block a'"])('leaves %j alone', (line) => {
  expect(cut('', line)).toMatchObject({ text: `\n${line}`, blocks: [] });
});

it.each([[['#!delayed_sls scoped', '#!yaml', 'a: b']], [['#!yaml', '#!delayed_sls scoped', 'a: b']]])(
  'finds the options and the renderer of %j',
  (lines) => {
    const { text, options } = cut(...lines);
    expect([text, rendererLineOf(text), options.isScoped]).toEqual(['#!yaml\n\na: b', 'yaml', true]);
  },
);

it.each([
  [['', '#!delayed_block a'], "2:1: the delayed block 'a' has no #!end_delayed_block"],
  [['#!end_delayed_block'], '1:1: this #!end_delayed_block has no block to end'],
  [['#!delayed_block a', '#!end_delayed_block b'], "2:21: this ends 'b', but the open block is 'a', from line 1"],
  [['#!delayed_block a', '#!end_delayed_block a scoped'], '2:23: options belong on the opening tag'],
  [['#!delayed_block a', '#!end_delayed_block', '#!delayed_block a'], '3:17: line 1 already has a delayed block'],
  [['#!delayed_block a', '#!delayed_block a'], '2:17: line 1 already has a delayed block'],
  [['#!delayed_block'], '1:1: a delayed block needs a name'],
  [['#!delayed_block {{name}}'], "1:17: a block's name cannot come from a template"],
  [['#!delayed_blok a'], "1:1: there is no tag '#!delayed_blok'; did you mean 'delayed_block'?"],
  [['#!delayed_block a repeat_limit=0'], '1:19: repeat_limit must be 1 or more, or None'],
  [['#!delayed_block a repeat_limit=1 delayed_render_limit=2'], '1:34: the repeat limit is given twice'],
  [['#!delayed_block a scoped=False'], "1:19: 'scoped' takes no value"],
  [['#!delayed_sls scopd', '#!yaml'], "1:15: #!delayed_sls has no option 'scopd'; did you mean 'scoped'?"],
  [['a: b', '#!delayed_sls'], '2:1: #!delayed_sls must be the first line'],
  [Array.from({ length: 101 }, (_, n) => `#!delayed_block b${n}`), '101:1: delayed blocks are nested more than 100'],
])('refuses the bad tags of case %#', (lines, message) => {
  expect(faultOf(...lines)).toContain(`s.sls:${message}`);
});

const plainLine = fc.constantFrom('a: b', '  - {{ x }}', '{% if', '', '# delayed', '#!/bin/sh', 'é: #!delayed_block x');
const { items: nestedItems } = fc.letrec((tie) => ({
  items: fc.array(fc.oneof({ maxDepth: 4 }, plainLine, tie('block')), { maxLength: 5 }),
  block: fc.record({ indent: fc.constantFrom('', '  ', '\t'), namesEnd: fc.boolean(), items: tie('items') }),
}));

/** Each line of the file, with the name of the block that it stands in. */
function layOut(items, owner, lines = []) {
  for (const item of items) {
    if (typeof item === 'string') lines.push({ text: item, owner });
    else {
      const name = `b${lines.length + 1}`;
      lines.push({
        text: `${item.indent}#!delayed_block ${name}`,
        opens: { name, parent: owner, line: lines.length + 1 },
      });
      layOut(item.items, name, lines);
      lines.push({ text: `${item.indent}#!end_delayed_block ${item.namesEnd ? name : ''}` });
    }
  }
  return lines;
}

it('gives each line to its innermost block alone, under its own number', () => {
  const holds = (items, lineEnd) => {
    const lines = layOut(items, 'file');
    const { text, blocks } = cutBlocks(lines.map((line) => line.text + lineEnd).join(''), 's.sls');
    const numbered = (texts, first) => texts.flatMap((each, index) => (each ? `${first + index} ${each}` : []));
    const linesOf = (name) =>
      numbered(
        lines.map((line) => (line.owner === name ? line.text : '')),
        1,
      );

    expect(numbered(text.split(/\r\n?|\n/), 1)).toEqual(linesOf('file'));
    for (const { name, line, body } of blocks)
      expect(numbered(body.split(/\r\n?|\n/), line + 1)).toEqual(linesOf(name));
    expect(
      blocks.map(({ name, parent = 'file', line }) => ({ name, parent, line })).sort((a, b) => a.line - b.line),
    ).toEqual(lines.flatMap(({ opens }) => opens ?? []));
  };
  fc.assert(fc.property(nestedItems, fc.constantFrom('\n', '\r\n', '\r'), holds), SEEDED);
});

it('leaves no tag behind, or else names a line, whatever it is given', () => {
  const word = fc.constantFrom(
    '#!delayed_block',
    '#!end_delayed_block',
    '#!delayed_sls',
    '#!yaml',
    'a',
    'b',
    'scoped',
    '=',
  );
  const line = fc.array(word, { maxLength: 3 }).map((words) => words.join(' '));
  const holds = (lines) => {
    let result;
    try {
      result = cut(...lines);
    } catch (error) {
      expect(error).toBeInstanceOf(BrineError);
      expect(lines[error.place.line - 1]).toMatch(/^#!(end_)?delayed/);
      return;
    }
    for (const text of [result.text, ...result.blocks.map(({ body }) => body)])
      expect(text).not.toMatch(/^#!(end_)?delayed/m);
  };
  fc.assert(fc.property(fc.array(line, { maxLength: 5 }), holds), SEEDED);
});
