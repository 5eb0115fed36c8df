import * as z from 'zod/mini';
import { REQUISITE_KINDS } from './catalog';
import { struct } from './values/schemas';

const numbers = z.array(z.int());

/**
 * What a run's return does not say of its states: where each was written, what it hung on, and which transforms
 * touched it. A state is known by its `__run_num__`, so no id, name or argument's value is here.
 */
export const outlineSchema = struct({
  format: z.literal(1),
  /** The names of files, transforms and arguments. All that follows holds indexes into this. */
  names: z.array(z.string()),
  /** These three have an item for each state. */
  files: numbers,
  lines: numbers,
  histories: numbers,
  /** Each distinct history: for each transform in order, its name and then the arguments that it set. */
  distinctHistories: z.array(z.array(numbers)),
  /** By kind, references in pairs: what is needed, then what needs it. A negative one is the group `~reference`. */
  links: z.map(z.enum([...REQUISITE_KINDS, 'listen']), numbers),
  /** A group holds states and earlier groups. */
  groups: z.array(numbers),
});

export type Outline = z.output<typeof outlineSchema>;
