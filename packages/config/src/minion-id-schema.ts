import * as z from 'zod/mini';

const LONGEST_ID = 255;

/** An id is shown in terminals, stored as text and used in paths, so it holds nothing that is special in those. */
export const minionIdSchema = z
  .string()
  .check(
    z.minLength(1, 'a minion id cannot be empty'),
    z.maxLength(LONGEST_ID, `a minion id has at most ${LONGEST_ID} characters`),
    z.regex(/^[^/\\\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]*$/u, 'a minion id cannot hold a slash or a control character'),
    z.regex(/^(?!\.\.?$)/, "a minion id cannot be '.' or '..'"),
  );
