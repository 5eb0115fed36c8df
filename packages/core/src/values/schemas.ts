import * as z from 'zod/mini';
import type { Call } from '../calls';
import { isBytes, isDict, type Dict, type Value } from './value';

// These check what `decode` or a YAML reader gave, so all that is inside is already known to be a `Value`.

export const valueSchema = z.custom<Value>((input: unknown) => input !== undefined);
export const dictSchema = z.custom<Dict>(isDict, 'expected a mapping');
export const bytesSchema = z.custom<Uint8Array>(isBytes, 'expected bytes');

/** An object with fixed fields, which the codec delivers as a mapping. */
export function struct<Shape extends z.core.$ZodLooseShape>(shape: Shape) {
  return z.pipe(z.transform(fieldsOf), z.object(shape));
}

/** One of several structs, told apart by the field `kind`. */
export function tagged<
  const Variants extends readonly [z.core.$ZodTypeDiscriminable, ...z.core.$ZodTypeDiscriminable[]],
>(variants: Variants) {
  return z.pipe(z.transform(fieldsOf), z.discriminatedUnion('kind', variants));
}

/**
 * For a struct that comes by the thousand, where the schema would cost more than the decoding. `read` takes the common
 * forms, and leaves the rest, with every fault, to the schema.
 */
export function withShortcut<T>(schema: z.ZodMiniType<T>, read: (given: Dict) => T | undefined): z.ZodMiniType<T> {
  return z.transform((input: unknown, { issues }) => {
    const common = isDict(input) ? read(input) : undefined;
    if (common !== undefined) return common;
    const checked = schema.safeParse(input);
    if (checked.success) return checked.data;
    for (const { path, message } of checked.error.issues) issues.push({ code: 'custom', path, message, input });
    return z.NEVER;
  });
}

function fieldsOf(input: unknown): unknown {
  return isDict(input) ? Object.fromEntries(input) : input;
}

export const kwargsSchema = z.map(z.string(), valueSchema);
export const callSchema: z.ZodMiniType<Call> = struct({
  fun: z.string(),
  args: z.array(valueSchema),
  kwargs: kwargsSchema,
});
export const placeSchema = struct({ file: z.string(), line: z.int(), column: z.optional(z.int()) });
export const functionReturnSchema = struct({
  value: valueSchema,
  retcode: z.int(),
  outputter: z.optional(z.string()),
  isError: z.optional(z.boolean()),
  plan: z.optional(bytesSchema),
  outline: z.optional(bytesSchema),
});
