import { struct } from '@brine/core';
import * as z from 'zod/mini';

const sampleSchema = struct({
  /** Follows the family's name, as `_bucket` does in a histogram. */
  suffix: z.optional(z.string()),
  labels: z.optional(z.map(z.string(), z.string())),
  value: z.number(),
});

/** A family of figures, in Prometheus's terms. */
export const metricSchema = struct({
  name: z.string(),
  type: z.enum(['counter', 'gauge', 'histogram']),
  help: z.string(),
  samples: z.array(sampleSchema),
});
export type Metric = z.output<typeof metricSchema>;
