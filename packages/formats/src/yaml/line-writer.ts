/** Collects YAML text and tracks the column, so that callers can fold long lines and need not care for spacing. */
export class LineWriter {
  text = '';
  private column = 0;
  /** Whether the next token needs no space before it. */
  private separated = true;
  /** Whether the line holds nothing yet but indentation and the signs that count as such (`-`, `?`, `:`). */
  private inMargin = true;

  constructor(private readonly width: number) {}

  get isPastWidth(): boolean {
    return this.column > this.width;
  }

  /** Writes straight after what came before. */
  append(text: string): void {
    this.text += text;
    this.column += text.replace(/[\udc00-\udfff]/g, '').length;
    this.separated = this.inMargin = false;
  }

  token(text: string): void {
    this.append(this.separated ? text : ` ${text}`);
  }

  openBracket(bracket: string): void {
    this.token(bracket);
    this.separated = true;
  }

  /** Writes a sign after which a block collection may start on the same line. */
  marginSign(sign: string): void {
    const { inMargin } = this;
    this.token(sign);
    this.inMargin = inMargin;
  }

  lineBreak(character = '\n'): void {
    this.text += character;
    this.column = 0;
    this.separated = this.inMargin = true;
  }

  /** Moves to a column, on a new line unless the margin of this one can still reach it. */
  indentTo(column: number): void {
    if (!this.inMargin || this.column > column || (this.column === column && !this.separated)) this.lineBreak();
    this.text += ' '.repeat(column - this.column);
    this.column = column;
    this.separated = this.inMargin = true;
  }
}
