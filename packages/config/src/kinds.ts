import * as z from 'zod/mini';
import { WholeFloat } from '@brine/core';

// Functions, so that a command pays only for the schemas that it uses.

export function flag(fallback: boolean) {
  return z._default(z.boolean(), fallback);
}

export function text(fallback: string) {
  return z._default(filledText(), fallback);
}

export function filledText() {
  return z.string().check(z.regex(/^[^\0]+$/, 'expected some text'));
}

/** Text that is absent when it is empty. */
export function optionalText() {
  const emptyAsAbsent = z.transform((written: string) => (written === '' ? undefined : written));
  return z.optional(z.pipe(z.string(), emptyAsAbsent));
}

export function port(fallback: number) {
  return numeric(z.int().check(z.gte(1), z.lte(65_535)), fallback);
}

/** A number that may also be written `5.0` or `'5'`. */
export function numeric(schema: z.ZodMiniType<number>, fallback: number) {
  return z._default(z.pipe(z.transform(plainNumber), schema), fallback);
}

function plainNumber(written: unknown): unknown {
  if (written instanceof WholeFloat) return written.value;
  return typeof written === 'string' && /^\d+$/.test(written) ? Number(written) : written;
}
