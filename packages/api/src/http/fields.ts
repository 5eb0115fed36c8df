import { numericValue, str, valueSchema, type Dict, type Value } from '@brine/core';
import * as z from 'zod/mini';
import { HttpFault } from './fault';

/** The fields of a mapping in a body. One that is null or empty counts as absent, which is how clients leave it out. */
export function readFields<T>(schema: z.ZodMiniType<T>, given: Dict): T {
  const present: Dict = new Map([...given].filter(([, value]) => value !== null && value !== ''));
  const result = schema.safeParse(Object.fromEntries(Array.from(present, ([name, value]) => [str(name), value])));
  if (result.success) return result.data;
  const faults = result.error.issues.map(({ path, message }) => {
    const name = String(path[0]);
    return present.has(name) ? `'${name}' must be ${message}` : `'${name}' is missing`;
  });
  throw new HttpFault(400, faults.join('; '));
}

export const text = z.string('text');

/** A form has only text, and Python writes `5.0`. */
export function amount(expected: string, least: number, most: number) {
  const read = z.transform((given: Value) => (typeof given === 'string' ? Number(given) : numericValue(given)));
  return z.pipe(z.pipe(valueSchema, read), z.number(expected).check(z.gte(least, expected), z.lte(most, expected)));
}

export const flag = z.union([z.boolean(), z.stringbool()], 'true or false');
