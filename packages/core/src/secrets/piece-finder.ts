export type Span = readonly [start: number, end: number];

export const SHORTEST_PIECE = 4;
const WINDOW = 32;
const STRIDE = 8;

/** A long text as overlapping windows, so that a part of it is found too, and no comparison is long. */
function windowsOf(text: string): string[] {
  const pieces = [text.slice(-WINDOW)];
  for (let start = 0; start + WINDOW < text.length; start += STRIDE) pieces.push(text.slice(start, start + WINDOW));
  return pieces;
}

/** Looks for any number of texts in one pass. Pieces have few lengths, which bounds the work at each character. */
export class PieceFinder {
  readonly #pieces = new Set<string>();
  readonly #lengthsByOpening = new Map<number, Set<number>>();

  add(text: string): void {
    if (text.length < SHORTEST_PIECE) return;
    for (const piece of windowsOf(text)) {
      const opening = openingAt(piece, 0);
      this.#pieces.add(piece);
      this.#lengthsByOpening.set(opening, (this.#lengthsByOpening.get(opening) ?? new Set()).add(piece.length));
    }
  }

  /** Where each piece stands, by start. They may overlap. */
  *find(text: string): Generator<Span> {
    if (this.#pieces.size === 0) return;
    for (let start = 0; start + SHORTEST_PIECE <= text.length; start++) {
      const lengths = this.#lengthsByOpening.get(openingAt(text, start));
      if (!lengths) continue;
      for (const length of lengths) {
        const end = start + length;
        if (end <= text.length && this.#pieces.has(text.slice(start, end))) yield [start, end];
      }
    }
  }
}

/** A hash of the first characters, which stays a small integer. */
function openingAt(text: string, at: number): number {
  const [first, second] = [text.charCodeAt(at), text.charCodeAt(at + 1)];
  return ((first << 21) ^ (second << 14) ^ (text.charCodeAt(at + 2) << 7) ^ text.charCodeAt(at + 3)) & 0x3fffffff;
}
