import * as z from 'zod/mini';
import { BrineError, fromPlain, isDict, type Dict } from '@brine/core';
import type { Parameter, Resource } from '@brine/functions';

// What a site's JavaScript hands over is outside data, whatever its types say.

type Code = (...args: unknown[]) => unknown;

const text = z.string('must be text');
const names = z.optional(z.array(text, 'must be a list'));
const code = z.custom<Code>((given) => typeof given === 'function', 'must be a function');
const mapping = z.pipe(
  z.transform((given): unknown => fromPlain(given)),
  z.custom<Dict>(isDict, 'must be an object'),
);

function fields<Shape extends z.core.$ZodLooseShape>(shape: Shape) {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys' ? `has no field '${issue.keys.join()}'` : 'must be an object',
  });
}

const parameterFields = z.object({ type: z.object({ label: text, read: code }), description: text });
const parameter = z.custom<Parameter<unknown>>(
  (given) => parameterFields.safeParse(given).success,
  'must be required(TYPE, DESCRIPTION), optional(TYPE, DESCRIPTION) or their kin',
);

const declared = {
  name: text,
  summary: text,
  parameters: z.record(z.string(), parameter, 'must be an object'),
  aliases: names,
  refuses: names,
};

export const functionShape = fields({ ...declared, run: code });
export const stateShape = fields({ ...declared, plan: code, react: z.optional(code) });

// A dry run only compares kinds, so a site may have some of its own.
const resourceKind = z.custom<Resource['kind']>((given) => typeof given === 'string', 'must be text');
const resources = z.array(fields({ kind: resourceKind, name: text }), 'must be a list');
const flag = z.boolean('must be true or false');

const prediction = {
  comment: text,
  changes: mapping.check(z.refine((changes) => changes.size > 0, 'must not be empty')),
  expected: z.optional(z.nullable(flag)),
  creates: z.optional(resources),
  hasUnknownEffects: z.optional(flag),
};

// A plan may be built on one of Brine's own, so it keeps the fields that are not named here.
export const planShape = z.discriminatedUnion(
  'kind',
  [
    z.looseObject({ kind: z.literal('right'), comment: text }),
    z.looseObject({ kind: z.literal('cannot'), comment: text }),
    z.looseObject({ kind: z.literal('change'), ...prediction, apply: code }),
    z.looseObject({ kind: z.literal('needs'), comment: text, missing: resources, pending: z.looseObject(prediction) }),
  ],
  "must be alreadyRight(...), cannot(...), or an object whose kind is 'change' or 'needs'",
);

export const outcomeShape = z.object(
  { result: flag, comment: text, changes: mapping },
  'must be an object with result, comment and changes',
);

export const grainsShape = mapping;

/** `what` names the whole in a message: "the plan". */
export function checked<Shape extends z.ZodMiniType>(shape: Shape, given: unknown, what: string): z.output<Shape> {
  const { success, data, error } = shape.safeParse(given);
  if (success) return data;
  const describe = ({ path, message }: z.core.$ZodIssue): string =>
    path.length === 0 || path.join() === 'kind' ? `${what} ${message}` : `'${path.join('.')}' of ${what} ${message}`;
  throw new BrineError(error.issues.map(describe).join('; '));
}
