import { tagged } from '@brine/core';
import * as z from 'zod/mini';
import type { Target } from './target';

export const targetSchema: z.ZodMiniType<Target> = z.lazy(() =>
  tagged([
    z.object({ kind: z.literal('glob'), pattern: z.string() }),
    z.object({ kind: z.literal('regex'), pattern: z.string() }),
    z.object({ kind: z.literal('list'), ids: z.array(z.string()) }),
    z.object({ kind: z.literal('subnet'), network: z.string() }),
    z.object({
      kind: z.literal('data'),
      source: z.enum(['grains', 'pillar']),
      syntax: z.enum(['glob', 'regex', 'exact']),
      expression: z.string(),
      delimiter: z.string().check(z.minLength(1)),
    }),
    z.object({ kind: z.literal('not'), operand: targetSchema }),
    z.object({ kind: z.enum(['and', 'or']), operands: z.array(targetSchema).check(z.minLength(2)) }),
  ]),
);
