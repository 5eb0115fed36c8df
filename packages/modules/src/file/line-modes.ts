import { BrineError, Pattern } from '@brine/core';
import { splitLines } from './text-file';

export interface LineEdit {
  readonly content: string | undefined;
  readonly match: string | undefined;
  readonly location: 'start' | 'end' | undefined;
  readonly before: string | undefined;
  readonly after: string | undefined;
  readonly indent: boolean;
}

type Lines = readonly string[];

/** What each mode of `file.line` makes of a file's lines. */
export const LINE_MODES = {
  delete(lines: Lines, edit: LineEdit): Lines {
    const doomed = lines[firstMatch(lines, edit)];
    return lines.filter((line) => line !== doomed);
  },

  replace(lines: Lines, edit: LineEdit): Lines {
    const index = firstMatch(lines, edit);
    const content = contentLike(lines[index], edit);
    if (index < 0 || (content.length > 1 && standsAt(lines, index, content))) return lines;
    return putAt(lines, index, content, 1);
  },

  insert(lines: Lines, edit: LineEdit): Lines {
    if (edit.location === 'start') return putAfter(lines, -1, contentLike(undefined, edit));
    if (edit.location === 'end') return putBefore(lines, lines.length, contentLike(undefined, edit));
    const { before, after } = findAnchors(lines, edit, 'location, before or after');
    return before >= 0
      ? putBefore(lines, before, contentLike(lines[before], edit))
      : putAfter(lines, after, contentLike(lines[after], edit));
  },

  ensure(lines: Lines, edit: LineEdit): Lines {
    const { before, after } = findAnchors(lines, edit, 'before or after');
    if (after < 0) return putBefore(lines, before, contentLike(lines[before - 1], edit));
    const content = contentLike(lines[after], edit);
    if (before < 0) return putAfter(lines, after, content);
    if (before <= after) throw new BrineError('the line that before matches must come later than that of after');
    const between = lines.slice(after + 1, before);
    if (between.length === 1) return putAt(lines, after + 1, content, 1);
    if (between.some((_, index) => standsAt(between, index, content))) return lines;
    if (between.length > 1) throw new BrineError('there is more than one line between after and before');
    return putAt(lines, before, content);
  },
};

/** The lines that hold `written`, as a regex or as plain text. */
function matching(lines: Lines, written: string | undefined): number[] {
  if (!written) return [];
  const pattern = new Pattern(written, { dotAll: true });
  const matches = (line: string): boolean => line.includes(written) || pattern.search(line) !== undefined;
  return lines.flatMap((line, index) => (matches(`${line}\n`) ? [index] : []));
}

function firstMatch(lines: Lines, { match = '', content, before, after }: LineEdit): number {
  const usesContent = match === '' && before === undefined && after === undefined;
  return matching(lines, usesContent ? content : match)[0] ?? -1;
}

/** Where `before` and `after` match. One of them may be -1, for nowhere. */
function findAnchors(lines: Lines, edit: LineEdit, needed: string): { before: number; after: number } {
  const sides = (['before', 'after'] as const).filter((side) => edit[side]);
  if (sides.length === 0) throw new BrineError(`this mode needs ${needed}`);
  const find = (side: 'before' | 'after'): number => {
    const found = matching(lines, edit[side]);
    if (found.length > 1) throw new BrineError(`${side} matches ${found.length} lines, and must match one`);
    return found[0] ?? -1;
  };
  const anchors = { before: find('before'), after: find('after') };
  if (anchors.before < 0 && anchors.after < 0) throw new BrineError(`no line matches ${sides.join(' or ')}`);
  return anchors;
}

/** The content's lines, of which the first is indented as `model` is. */
function contentLike(model: string | undefined, { content = '', indent }: LineEdit): Lines {
  const whole = content.endsWith('\n') ? content : `${content.trimEnd()}\n`;
  if (!indent || model === undefined) return splitLines(whole);
  return splitLines((/^[ \t]*/.exec(model)?.[0] ?? '') + whole.replace(/^[ \t]*/, ''));
}

function standsAt(lines: Lines, index: number, content: Lines): boolean {
  return content.every((line, offset) => lines[index + offset]?.trim() === line.trim());
}

function putBefore(lines: Lines, index: number, content: Lines): Lines {
  return standsAt(lines, index - content.length, content) ? lines : putAt(lines, index, content);
}

function putAfter(lines: Lines, index: number, content: Lines): Lines {
  return standsAt(lines, index + 1, content) ? lines : putAt(lines, index + 1, content);
}

function putAt(lines: Lines, index: number, content: Lines, replaced = 0): Lines {
  return [...lines.slice(0, index), ...content, ...lines.slice(index + replaced)];
}
