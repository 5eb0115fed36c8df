import { BrineError, type Place } from '@brine/core';

/** A spot in a template. Lines and columns are worked out only when someone asks. */
export interface Site {
  readonly source: Source;
  readonly offset: number;
}

/** A template's text, with every line ending as `\n`. */
export class Source {
  readonly text: string;
  private lineStarts: number[] | undefined;

  constructor(
    text: string,
    readonly file: string,
  ) {
    this.text = text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text;
  }

  locate(offset: number): { place: Place; sourceLine: string } {
    const starts = (this.lineStarts ??= lineStartsOf(this.text));
    const index = lastAtOrBefore(starts, offset);
    const start = starts[index] ?? 0;
    const end = (starts[index + 1] ?? this.text.length + 1) - 1;
    return {
      place: { file: this.file, line: index + 1, column: offset - start + 1 },
      sourceLine: this.text.slice(start, end),
    };
  }
}

/** A fault in a template's own text, which no data could have avoided. */
export class TemplateSyntaxError extends BrineError {}

export function errorAt({ source, offset }: Site, message: string): BrineError {
  return new TemplateSyntaxError(message, source.locate(offset));
}

/** `file:line`, as a trail shows it. */
export function describeSite({ source, offset }: Site): string {
  return `${source.file}:${source.locate(offset).place.line}`;
}

export function lineStartsOf(text: string): number[] {
  const starts = [0];
  for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', end + 1)) starts.push(end + 1);
  return starts;
}

/** The index of the last of the ascending `starts` that is not past `offset`. */
export function lastAtOrBefore(starts: readonly number[], offset: number): number {
  let low = 0;
  let high = starts.length - 1;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if ((starts[middle] ?? 0) <= offset) low = middle;
    else high = middle - 1;
  }
  return low;
}
