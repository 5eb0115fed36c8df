import { BrineError } from '@brine/core';

/** What a template may use. Each is checked before the memory or time is spent. */
export const LIMITS = {
  /** Characters in a template's source. */
  sourceLength: 16_000_000,
  /** Characters in the output, or in any one string. */
  textLength: 32_000_000,
  /** Items in a list, mapping or range. */
  items: 2_000_000,
  /** Bits in an integer. */
  integerBits: 65_536,
  /** Tags within tags, and brackets within brackets. */
  nesting: 150,
  /** Macro calls, includes and imports within one another. */
  recursion: 250,
  /** Time spent computing in one render. Waiting for an answer does not count. */
  computeSeconds: 10,
} as const;

export function checkTextLength(length: number): void {
  if (length > LIMITS.textLength) throw new BrineError(`text would pass the limit of ${LIMITS.textLength} characters`);
}

export function checkItemCount(count: number): void {
  if (count > LIMITS.items) throw new BrineError(`a collection would pass the limit of ${LIMITS.items} items`);
}

export function checkIntegerBits(bits: number): void {
  if (bits > LIMITS.integerBits) throw new BrineError(`an integer would pass the limit of ${LIMITS.integerBits} bits`);
}
