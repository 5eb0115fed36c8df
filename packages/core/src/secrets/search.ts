import { formsOf, linesOf } from './forms';
import { PieceFinder, SHORTEST_PIECE, type Span } from './piece-finder';

/** What quoting, folding, indenting and a diff's margin put into the middle of a text. */
const FILLER = /[\s'"\\+-]+/g;
/** A shorter secret would turn up inside ordinary words. */
const SHORTEST_WITHIN_A_WORD = 6;

/** Finds secrets in text, in time that grows with the text and not with their number. */
export class SecretSearch {
  /** Every form of each secret, without filler. */
  readonly #bare = new PieceFinder();
  /** The lines that hold filler of their own, which must not show at their ends. */
  readonly #exact = new PieceFinder();

  add(secret: string): void {
    if (secret.length < SHORTEST_PIECE) return;
    for (const form of formsOf(secret)) this.#bare.add(withoutFiller(form));
    for (const line of linesOf(secret)) if (withoutFiller(line) !== line) this.#exact.add(line);
  }

  /** In no order, and they may overlap. */
  find(text: string): Span[] {
    const bare = [...this.#bare.find(withoutFiller(text))];
    const found = [...this.#exact.find(text), ...(bare.length > 0 ? placedIn(text, bare) : [])];
    return found.filter((span) => span[1] - span[0] >= SHORTEST_WITHIN_A_WORD || isWord(text, span));
  }
}

function withoutFiller(text: string): string {
  return text.replace(FILLER, '');
}

/** Moves spans from the text without its filler to the text as it is. */
function placedIn(text: string, spans: readonly Span[]): Span[] {
  const places = new Uint32Array(text.length);
  let [count, place] = [0, 0];
  for (const { index, 0: filler } of text.matchAll(FILLER)) {
    while (place < index) places[count++] = place++;
    place += filler.length;
  }
  while (place < text.length) places[count++] = place++;
  return spans.map(([start, end]) => [places[start] ?? 0, (places[end - 1] ?? 0) + 1]);
}

/** The letter of an escape such as `\n` is no part of a word. */
function isWord(text: string, [start, end]: Span): boolean {
  const before = text.slice(Math.max(start - 2, 0), start);
  return !/(?<!\\)[\p{L}\p{N}]$/u.test(before) && !/[\p{L}\p{N}]/u.test(text.charAt(end));
}
