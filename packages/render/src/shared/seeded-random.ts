import { createHash } from 'node:crypto';

const WORDS = 624;

/**
 * Python's `random.Random(seed)`: the Mersenne Twister, seeded and drawn from in the same way. Trees seed it with a
 * minion's id to spread load, and must get the same draws as on Salt or their files would change.
 */
export class SeededRandom {
  private readonly state = new DataView(new ArrayBuffer(WORDS * 4));
  private position = 0;

  constructor(seed: string | bigint) {
    const number = bytesOf(seed).reverse();
    const key = Buffer.concat([number], Math.ceil(number.length / 4) * 4);
    const keyWords = key.length / 4;

    this.set(0, 19650218);
    for (let index = 1; index < WORDS; index++) this.set(index, this.scrambled(index - 1, 1812433253) + index);
    let index = 1;
    const mix = (factor: number, addend: number): void => {
      this.set(index, (this.get(index) ^ this.scrambled(index - 1, factor)) + addend);
      if (++index < WORDS) return;
      this.set(0, this.get(WORDS - 1));
      index = 1;
    };
    for (let step = 0; step < Math.max(WORDS, keyWords); step++) {
      mix(1664525, key.readUInt32LE((step % keyWords) * 4) + (step % keyWords));
    }
    for (let step = 1; step < WORDS; step++) mix(1566083941, -index);
    this.set(0, 0x80000000);
  }

  /** A whole number from 0 up to but not including `bound`, which is from 1 to 2 ** 32 - 1. */
  below(bound: number): number {
    while (true) {
      const drawn = this.nextWord() >>> Math.clz32(bound);
      if (drawn < bound) return drawn;
    }
  }

  private nextWord(): number {
    const index = this.position;
    this.position = (index + 1) % WORDS;
    const joined = (this.get(index) & 0x80000000) | (this.get(this.position) & 0x7fffffff);
    this.set(index, this.get((index + 397) % WORDS) ^ (joined >>> 1) ^ (joined & 1 ? 0x9908b0df : 0));
    let word = this.get(index);
    word ^= word >>> 11;
    word ^= (word << 7) & 0x9d2c5680;
    word ^= (word << 15) & 0xefc60000;
    return (word ^ (word >>> 18)) >>> 0;
  }

  private scrambled(index: number, factor: number): number {
    return Math.imul(this.get(index) ^ (this.get(index) >>> 30), factor);
  }

  private get(index: number): number {
    return this.state.getUint32(index * 4);
  }

  private set(index: number, word: number): void {
    this.state.setUint32(index * 4, word);
  }
}

/** The number that Python seeds with, most significant byte first. */
function bytesOf(seed: string | bigint): Buffer {
  if (typeof seed === 'string') return Buffer.concat([Buffer.from(seed), createHash('sha512').update(seed).digest()]);
  const digits = (seed < 0n ? -seed : seed).toString(16);
  return Buffer.from(digits.length % 2 === 0 ? digits : `0${digits}`, 'hex');
}
