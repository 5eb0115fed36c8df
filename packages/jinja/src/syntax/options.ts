import { BrineError } from '@brine/core';

/** Jinja's settings of the same names, with Jinja's defaults. */
export interface SyntaxOptions {
  readonly blockStartString?: string | undefined;
  readonly blockEndString?: string | undefined;
  readonly variableStartString?: string | undefined;
  readonly variableEndString?: string | undefined;
  readonly commentStartString?: string | undefined;
  readonly commentEndString?: string | undefined;
  readonly lineStatementPrefix?: string | undefined;
  readonly lineCommentPrefix?: string | undefined;
  readonly trimBlocks?: boolean | undefined;
  readonly lstripBlocks?: boolean | undefined;
  readonly newlineSequence?: string | undefined;
  readonly keepTrailingNewline?: boolean | undefined;
}

export type TagKind = 'block' | 'variable' | 'comment' | 'lineStatement' | 'lineComment';

export interface Delimiters {
  readonly kind: TagKind;
  readonly start: string;
  readonly end: string;
}

/** The options, checked and made ready for the lexer. */
export interface Syntax {
  /** Finds the next tag. Group n + 1 is set when that is one of `delimiters[n]`. */
  readonly tagStart: RegExp;
  readonly delimiters: readonly Delimiters[];
  /** Finds `{% endraw %}`, with its opening and closing whitespace signs as groups. */
  readonly rawEnd: RegExp;
  /** Matches what follows the opening of `{% raw %}`. */
  readonly rawStart: RegExp;
  readonly trimBlocks: boolean;
  readonly lstripBlocks: boolean;
  readonly newline: string;
  readonly keepTrailingNewline: boolean;
}

export function syntaxFrom(options: SyntaxOptions): Syntax {
  const { blockStartString = '{%', blockEndString = '%}', newlineSequence: newline = '\n' } = options;
  const { trimBlocks = false, lstripBlocks = false, keepTrailingNewline = false } = options;
  if (!['\n', '\r\n', '\r'].includes(newline)) throw new BrineError('newline_sequence must be \\n, \\r\\n or \\r');
  const delimiters: Delimiters[] = [
    { kind: 'block', start: blockStartString, end: blockEndString },
    { kind: 'variable', start: options.variableStartString ?? '{{', end: options.variableEndString ?? '}}' },
    { kind: 'comment', start: options.commentStartString ?? '{#', end: options.commentEndString ?? '#}' },
  ];
  if (delimiters.some(({ start, end }) => !start || !end) || new Set(delimiters.map(({ start }) => start)).size < 3) {
    throw new BrineError('the block, variable and comment delimiters must differ, and none may be empty');
  }
  const { lineStatementPrefix, lineCommentPrefix } = options;
  if (lineStatementPrefix) delimiters.push({ kind: 'lineStatement', start: lineStatementPrefix, end: '\n' });
  if (lineCommentPrefix) delimiters.push({ kind: 'lineComment', start: lineCommentPrefix, end: '\n' });
  delimiters.sort((a, b) => b.start.length - a.start.length);

  const [open, close] = [literal(blockStartString), literal(blockEndString)];
  return {
    tagStart: new RegExp(delimiters.map(openingPattern).join('|'), 'g'),
    rawStart: new RegExp(`\\s*raw\\s*(?:-${close}\\s*|${close})`, 'y'),
    rawEnd: new RegExp(`${open}([-+]?)\\s*endraw\\s*([-+]?)${close}`, 'g'),
    delimiters,
    trimBlocks,
    lstripBlocks,
    newline,
    keepTrailingNewline,
  };
}

function openingPattern({ kind, start }: Delimiters): string {
  if (kind === 'lineStatement') return `((?<![^\\n])[ \\t\\v]*${literal(start)})`;
  if (kind === 'lineComment') return `((?<![^\\S\\n])[^\\S\\n]*${literal(start)})`;
  return `(${literal(start)})`;
}

function literal(text: string): string {
  return text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
}
