import { printableLine } from './printable';

/** The part of a terminal's stream that the display uses. A terminal that does not know its size reports 0. */
export interface Terminal {
  write(text: string): unknown;
  readonly columns: number;
  readonly rows: number;
}

/** How far one minion's state run has come. */
export interface Progress {
  readonly done: number;
  readonly total: number;
  readonly failed: number;
  /** The state that ended last. */
  readonly last?: string | undefined;
}

const REDRAW_DELAY_MS = 100;
const MOST_LINES = 8;
const BAR_WIDTH = 20;
// Wide characters can make a line longer than it counts. If it wrapped, erasing would miss a row.
const [WRAP_OFF, WRAP_ON] = ['\x1b[?7l', '\x1b[?7h'];

/** A few lines at the bottom of a terminal, one for each minion that is still running states. */
export class LiveProgress {
  private readonly running = new Map<string, Progress>();
  private linesOnScreen = 0;
  private redraw: NodeJS.Timeout | undefined;

  constructor(private readonly terminal: Terminal) {}

  update(minion: string, progress: Progress): void {
    this.running.set(minion, progress);
    this.drawSoon();
  }

  finish(minion: string): void {
    if (!this.running.delete(minion)) return;
    if (this.running.size === 0) this.clear();
    else this.drawSoon();
  }

  /** Makes way for other output. The lines of minions that are still running come back below it a moment later. */
  clear(): void {
    this.show([]);
    if (this.running.size > 0) this.drawSoon();
  }

  /** Ends the display although some minions have not finished. */
  close(): void {
    this.running.clear();
    this.clear();
  }

  private drawSoon(): void {
    this.redraw ??= setTimeout(() => {
      this.redraw = undefined;
      this.show(this.lines());
    }, REDRAW_DELAY_MS).unref();
  }

  private lines(): string[] {
    const room = Math.max(Math.min(MOST_LINES, (this.terminal.rows || Infinity) - 1), 1);
    const listed = this.running.size <= room ? room : room - 1;
    const lines: string[] = [];
    const others = { minions: 0, done: 0, total: 0, failed: 0 };
    for (const [minion, progress] of this.running) {
      if (lines.length < listed) {
        lines.push(progressLine(minion, progress));
        continue;
      }
      others.minions++;
      for (const count of ['done', 'total', 'failed'] as const) others[count] += progress[count];
    }
    return others.minions === 0 ? lines : [...lines, progressLine(`${others.minions} other minions`, others)];
  }

  private show(lines: string[]): void {
    const erase = this.linesOnScreen === 0 ? '' : `\r\x1b[${this.linesOnScreen}A\x1b[J`;
    const width = (this.terminal.columns || Infinity) - 1;
    const body = lines.map((line) => `${line.slice(0, width)}\n`).join('');
    const text = erase + (body === '' ? '' : WRAP_OFF + body + WRAP_ON);
    this.linesOnScreen = lines.length;
    if (text !== '') this.terminal.write(text);
  }
}

function progressLine(label: string, { done, total, failed, last }: Progress): string {
  const share = total > 0 ? Math.min(Math.max(done / total, 0), 1) : 0;
  const bar = '#'.repeat(Math.floor(share * BAR_WIDTH)).padEnd(BAR_WIDTH, '.');
  const failures = failed > 0 ? `, ${failed} failed` : '';
  return printableLine(`[${bar}] ${label}: ${done}/${total}${failures}${last ? ` - ${last}` : ''}`);
}
