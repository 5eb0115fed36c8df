import type * as z from 'zod/mini';
import { BrineError } from '../errors';
import { decode } from './codec';

/** Decodes `bytes` and checks them against `schema`. The error names the first field at fault. */
export function decodeAs<T>(schema: z.ZodMiniType<T>, bytes: Uint8Array): T {
  const checked = schema.safeParse(decode(bytes));
  if (checked.success) return checked.data;
  const path = checked.error.issues[0]?.path.map(String).join('.');
  throw new BrineError(path ? `the field '${path}' is missing or malformed` : 'the data has the wrong shape');
}
