import * as z from 'zod/mini';
import { flag, optionalText } from './kinds';

const STATE_OUTPUTS = ['full', 'terse', 'mixed', 'changes'] as const;

export function outputShape() {
  return {
    output: optionalText(),
    state_output: z._default(z.enum([...STATE_OUTPUTS, ...STATE_OUTPUTS.map((name) => `${name}_id` as const)]), 'full'),
    state_verbose: flag(true),
    color: flag(true),
  };
}

export type OutputSettings = z.output<z.ZodMiniObject<ReturnType<typeof outputShape>>>;
