const COLOR_CODES = {
  red: '0;31',
  green: '0;32',
  blue: '0;34',
  magenta: '0;35',
  cyan: '0;36',
  boldRed: '0;1;31',
  boldGreen: '0;1;32',
  boldYellow: '0;1;33',
  boldBlue: '0;1;34',
  boldMagenta: '0;1;35',
} as const;

export type Color = keyof typeof COLOR_CODES;

/** Lines of output, in colour or not. It is for the writer to make a minion's text printable first. */
export class Page {
  text = '';
  /** What each line starts with. */
  private margin = '';

  constructor(private readonly inColor: boolean) {}

  paint(color: Color, text: string): string {
    return this.inColor ? `\x1b[${COLOR_CODES[color]}m${text}\x1b[0;0m` : text;
  }

  /** Adds a line in one colour, followed by `tail` as it is. */
  line(color: Color, text: string, tail = ''): void {
    this.text += `${this.margin}${this.paint(color, text)}${tail}\n`;
  }

  indented(further: string, write: () => void): void {
    const { margin } = this;
    this.margin += further;
    write();
    this.margin = margin;
  }

  blankLine(): void {
    this.text += '\n';
  }
}
