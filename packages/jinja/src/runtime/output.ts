import type { Origin, Rendered } from '../extension';
import { checkTextLength } from '../limits';
import { describeSite, lastAtOrBefore, lineStartsOf, type Site } from '../source';

/** One link in the chain of imports, includes and calls. */
export interface Step {
  /** "included", "macro 'x' called" */
  readonly action: string;
  readonly site: Site;
}

export function describeStep({ action, site }: Step): string {
  return `${action} from ${describeSite(site)}`;
}

/** What wrote a stretch of output. Those that need no `inner` are made once, with the template. */
export interface Writer {
  readonly site: Site;
  /** Whether the text is the source's own, character for character. */
  readonly isLiteral: boolean;
  /** The output of an include, macro or block that the text was made from, perhaps through filters. */
  readonly inner: Output | undefined;
}

/** Rendered text that remembers who wrote each part. Writing is two pushes; all else waits until someone asks. */
export class Output implements Rendered {
  text = '';
  private readonly starts: number[] = [];
  private readonly writers: Writer[] = [];
  private lineStarts: number[] | undefined;

  constructor(private readonly step?: Step) {}

  write(text: string, writer: Writer): void {
    if (text === '') return;
    checkTextLength(this.text.length + text.length);
    this.starts.push(this.text.length);
    this.writers.push(writer);
    this.text += text;
  }

  originOf(offset: number): Origin | undefined {
    const within = Math.max(0, Math.min(offset, this.text.length - 1));
    const index = lastAtOrBefore(this.starts, within);
    const writer = this.writers[index];
    if (!writer) return undefined;
    const { site, isLiteral, inner } = writer;
    const start = this.starts[index] ?? 0;

    const innerOffset = inner && this.offsetInside(inner, start, this.starts[index + 1] ?? this.text.length, within);
    const origin = innerOffset === undefined ? undefined : inner?.originOf(innerOffset);
    if (origin) return inner?.step ? { ...origin, trail: [...origin.trail, describeStep(inner.step)] } : origin;
    return { trail: [], ...site.source.locate(site.offset + (isLiteral ? within - start : 0)) };
  }

  /** Follows `offset` into `inner` if its line is the same one there but for indentation, as it is after `indent`. */
  private offsetInside(inner: Output, start: number, end: number, offset: number): number | undefined {
    const lineNumber = lastAtOrBefore(this.lines(), offset);
    const lineStart = Math.max(start, this.lines()[lineNumber] ?? 0);
    const line = this.text.slice(lineStart, Math.min(end, this.lines()[lineNumber + 1] ?? end));
    const innerNumber = lineNumber - lastAtOrBefore(this.lines(), start);
    const innerStart = inner.lines()[innerNumber];
    if (innerStart === undefined) return undefined;
    const innerLine = inner.text.slice(innerStart, inner.lines()[innerNumber + 1]);
    if (line.trim() !== innerLine.trim()) return undefined;
    return innerStart + Math.max(0, offset - lineStart - indentOf(line) + indentOf(innerLine));
  }

  private lines(): number[] {
    return (this.lineStarts ??= lineStartsOf(this.text));
  }
}

function indentOf(line: string): number {
  return line.length - line.trimStart().length;
}
