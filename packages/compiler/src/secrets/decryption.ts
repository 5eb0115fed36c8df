import { isUtf8 } from 'node:buffer';
import { BrineError, isDict, isList, type Dict, type Place, type Value } from '@brine/core';
import type { Cipher, RenderedData } from '@brine/render';
import { ciphertextsIn } from './ciphertexts';

/** A text with ciphertext in it, and where it stands in the data. */
export interface Sealed {
  readonly text: string;
  readonly ciphertexts: readonly string[];
  readonly place: () => Place | undefined;
  readonly replace: (value: Value) => void;
}

/** The values in `holder`, at any depth, that have ciphertext in them. As in Salt, keys are left alone. */
export function sealedValues(cipher: Cipher, holder: Value[], placeOf: RenderedData['placeOf']): Sealed[] {
  const found: Sealed[] = [];
  const containers = new Set<Dict | Value[]>([holder]);
  for (const container of containers) {
    for (const [key, value] of container.entries()) {
      if (isDict(value) || isList(value)) containers.add(value);
      if (typeof value !== 'string') continue;
      const ciphertexts = ciphertextsIn(cipher, value);
      if (ciphertexts.length === 0) continue;
      const replace = (next: Value) => (isDict(container) ? container.set(key, next) : (container[Number(key)] = next));
      found.push({ text: value, ciphertexts, place: () => placeOf(container, key), replace });
    }
  }
  return found;
}

/** A sealed value with each plaintext in the place of its ciphertext. */
export function opened(cipher: Cipher, sealed: Sealed, plaintextOf: (ciphertext: string) => Buffer): Value {
  const parts: Buffer[] = [];
  let from = 0;
  for (const ciphertext of sealed.ciphertexts) {
    const start = sealed.text.indexOf(ciphertext, from);
    try {
      parts.push(Buffer.from(sealed.text.slice(from, start)), plaintextOf(ciphertext));
    } catch (error) {
      if (!(error instanceof BrineError)) throw error;
      throw new BrineError(`cannot decrypt this ${cipher} value: ${error.message}`, { place: sealed.place() });
    }
    from = start + ciphertext.length;
  }
  if (cipher === 'nacl') return textIfPossible(Buffer.concat(parts));
  // Salt drops the newlines that end a gpg value, even those of its plaintext, and trees count on that.
  const whole = Buffer.concat([...parts, Buffer.from(sealed.text.slice(from))]);
  return textIfPossible(whole.subarray(0, whole.findLastIndex((byte) => byte !== 0x0a) + 1));
}

export function textIfPossible(bytes: Buffer): string | Buffer {
  return isUtf8(bytes) ? bytes.toString() : bytes;
}
