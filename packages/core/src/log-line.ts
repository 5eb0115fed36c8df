import * as z from 'zod/mini';
import { struct } from './values/schemas';

export const logLineSchema = struct({ level: z.enum(['debug', 'info', 'warn', 'error']), message: z.string() });

/** A message that one process logs on behalf of another. */
export type LogLine = z.output<typeof logLineSchema>;
