import type { Origin } from '@brine/jinja';

/** Turns offsets in a text into lines and columns, and back. */
export class SourceLines {
  private knownStarts: number[] | undefined;

  constructor(
    private readonly text: string,
    private readonly file: string,
  ) {}

  originAt(offset: number): Origin {
    const line = lastAtOrBefore(this.starts, offset);
    const start = this.starts[line] ?? 0;
    return {
      place: { file: this.file, line: line + 1, column: offset - start + 1 },
      sourceLine: this.text.slice(start, this.starts[line + 1]).replace(/\r?\n$/, ''),
      trail: [],
    };
  }

  /** Lines count from 1 and columns from 0, as parsers report them. */
  offsetAt({ line, column }: { readonly line: number; readonly column: number }): number {
    return (this.starts[line - 1] ?? this.text.length) + column;
  }

  private get starts(): number[] {
    return (this.knownStarts ??= [0, ...Array.from(this.text.matchAll(/\n/g), ({ index }) => index + 1)]);
  }
}

/** The index of the last of the ascending `offsets` that is not past `offset`. */
export function lastAtOrBefore(offsets: readonly number[], offset: number): number {
  let [low, high] = [0, offsets.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if ((offsets[middle] ?? 0) <= offset) low = middle;
    else high = middle - 1;
  }
  return low;
}
