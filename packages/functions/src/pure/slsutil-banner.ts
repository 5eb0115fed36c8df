import { BrineError } from '@brine/core';
import { definePure } from '../declare/define';
import { flag, integer, optional, text } from '../declare/parameters';

const WIDEST_BANNER = 10_000;

// The default words are Salt's, so that a file which Salt wrote needs no change.
const DEFAULT_TITLE = 'THIS FILE IS MANAGED BY SALT - DO NOT EDIT';
const DEFAULT_TEXT =
  'The contents of this file are managed by Salt. Any changes to this file may be overwritten automatically and without warning.';

export const bannerFunction = definePure({
  name: 'slsutil.banner',
  summary: 'Gives a boxed comment that warns against editing a managed file.',
  parameters: {
    width: optional(integer, 'The width of the box.', 72),
    commentchar: optional(text, 'What starts and ends each line.', '#'),
    borderchar: optional(text, 'The character of the top and bottom lines.', '#'),
    blockstart: optional(text, 'A line before the box, such as `/*`.'),
    blockend: optional(text, 'A line after the box.'),
    title: optional(text, 'The centred heading.', DEFAULT_TITLE),
    text: optional(text, 'The paragraph below it.', DEFAULT_TEXT),
    newline: optional(flag, 'Whether to end with a newline.', false),
  },
  run(args) {
    const { width, commentchar } = args;
    const [left, right] = [commentchar.trimEnd(), commentchar.trim()];
    const inner = width - left.length - right.length - 2;
    if (inner <= 0 || width > WIDEST_BANNER) throw new BrineError(`a banner cannot be ${width} characters wide`);
    const border = commentchar + args.borderchar.slice(0, 1).repeat(inner + 2) + right;
    const spacer = commentchar.padEnd(width - commentchar.length) + commentchar;
    const boxed = (line: string): string => `${left} ${line.padEnd(inner)} ${right}`;
    const title = wrapText(args.title, inner).map((line) => boxed(centred(line, inner)));
    const box = [border, spacer, ...title, spacer, ...wrapText(args.text, inner).map(boxed), border];
    const lines = [args.blockstart, ...box, args.blockend].filter((line) => line !== undefined);
    return lines.join('\n') + (args.newline ? '\n' : '');
  },
});

/** As in Python, a spare space goes on the left only where the width is odd. */
function centred(line: string, width: number): string {
  const margin = width - line.length;
  return ' '.repeat(width % 2 === 1 ? Math.ceil(margin / 2) : Math.floor(margin / 2)) + line;
}

/** Breaks at spaces and after a word's hyphens, and within a word only when it is longer than a line. */
function wrapText(paragraph: string, width: number): string[] {
  const lines: string[] = [];
  let line = '';
  for (let piece of paragraph
    .replace(/\s/g, ' ')
    .split(/( +)|(?<=\p{L}{2}-)(?=\p{L}{2})()/u)
    .filter(Boolean)) {
    while (line.length + piece.length > width) {
      const room = piece.length > width ? width - line.length : 0;
      lines.push((line + piece.slice(0, room)).trimEnd());
      [line, piece] = ['', piece.slice(room).trimStart()];
    }
    line += piece;
  }
  return [...lines, line.trimEnd()].filter(Boolean);
}
