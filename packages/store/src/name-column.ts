import { bytesSchema } from '@brine/core';
import * as z from 'zod/mini';

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

/** Ids and names are read as bytes, since neither database gives back text that holds NUL. */
export const nameColumn = z.pipe(
  bytesSchema,
  z.transform((bytes) => decoder.decode(bytes)),
);
