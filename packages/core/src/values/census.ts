import { BrineError } from '../errors';

const MOST_VALUES = 8_000_000;
const MOST_CONTAINERS = 1_000_000;

/** For the type bytes from 0xc4 on: how many bytes give a payload's length, and how many more follow regardless. */
const LENGTH_BYTES = [1, 2, 4, 1, 2, 4, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 4, 0, 0, 0, 0];
const FIXED_BYTES = [0, 0, 0, 1, 1, 1, 4, 8, 1, 2, 4, 8, 1, 2, 4, 8, 2, 3, 5, 9, 17, 0, 0, 0, 2, 4, 2, 4];

/** Refuses msgpack that would take too much memory as values: one byte of it can stand for a mapping of 200. */
export function assertFewEnoughValues(data: Uint8Array): void {
  const bytes = Buffer.from(data.buffer, data.byteOffset, data.length);
  let containers = 0;
  for (let [at, values] = [0, 1]; at < bytes.length; values++) {
    const type = bytes[at++] ?? 0;
    if (type >= 0xa0 && type <= 0xbf) at += type - 0xa0;
    else if (type >= 0x80 && type <= 0x9f) containers++;
    else if (type >= 0xc4 && type <= 0xdf) {
      const width = LENGTH_BYTES[type - 0xc4] ?? 0;
      const length = width > 0 && at + width <= bytes.length ? bytes.readUIntBE(at, width) : 0;
      at += width + length + (FIXED_BYTES[type - 0xc4] ?? 0);
      // Bytes and extensions become objects as well.
      if (type >= 0xdc || type <= 0xc9 || (type >= 0xd4 && type <= 0xd8)) containers++;
    }
    if (values > MOST_VALUES || containers > MOST_CONTAINERS) {
      throw new BrineError(`the data holds over ${MOST_VALUES} values, or over ${MOST_CONTAINERS} lists and mappings`);
    }
  }
}
