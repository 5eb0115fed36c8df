import { leavesOf, PieceFinder, type Value } from '@brine/core';
import { bare, bodiesIn } from './ciphertexts';

/** The ciphertexts that stand in some texts. Most compiles decrypt nothing, so a text is read only on demand. */
class Shelf {
  readonly #unread: (string | Uint8Array)[] = [];
  readonly #bodies = new Set<string>();

  add(text: string | Uint8Array): void {
    this.#unread.push(text);
  }

  has(body: string): boolean {
    for (const text of this.#unread.splice(0)) {
      for (const found of bodiesIn(Buffer.from(text).toString())) this.#bodies.add(found);
    }
    return this.#bodies.has(body);
  }
}

/**
 * Where the ciphertext of one compile came from. Ciphertext is often public, so a minion that could have any decrypted
 * could read the secrets of all the others.
 */
export class Provenance {
  /** What the compile has read from the roots. */
  readonly files = new Shelf();
  /** What its templates gave. A minion could hide ciphertext from the last check in YAML's escapes, but not from this. */
  readonly rendered = new Shelf();
  /** What the minion, or a command, has told it. */
  readonly foreign: Value[] = [];

  /** Why each of `ciphertexts` that must not be decrypted is refused. */
  objectionsTo(ciphertexts: readonly string[]): Map<string, string> {
    const bodies = new Map(ciphertexts.map((ciphertext) => [ciphertext, bodiesIn(ciphertext)[0] ?? '']));
    const foreignPieces = this.#foreignPieces([...bodies.values()]);
    const objections = new Map<string, string>();
    for (const [ciphertext, body] of bodies) {
      if (!this.files.has(body) || !this.rendered.has(body)) {
        objections.set(ciphertext, 'it does not stand in a file of the roots that this compile read');
      } else if (ownPieces(body).some((piece) => foreignPieces.has(piece))) {
        // The file may hold it in a branch that is for another minion.
        objections.set(ciphertext, "it also came in a grain, in pillar or in a call's answer");
      }
    }
    return objections;
  }

  #foreignPieces(bodies: readonly string[]): Set<string> {
    const finder = new PieceFinder();
    for (const piece of bodies.flatMap(ownPieces)) finder.add(piece);
    const text = bare(leavesOf(this.foreign, { withKeys: true }).join(''));
    return new Set(Array.from(finder.find(text), (span) => text.slice(...span)));
  }
}

/** Short, so that ciphertext is known in parts too, and from the second half, since all messages for a key begin alike. */
function ownPieces(body: string): string[] {
  return body.slice(body.length >> 1).match(/.{8}/g) ?? [];
}
