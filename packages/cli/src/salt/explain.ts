import { dictSchema, str, struct, type Value } from '@brine/core';
import { formatExplanations } from '@brine/output';
import type { Channel, TargetText } from '@brine/transport';
import * as z from 'zod/mini';
import { complain, EXIT } from '../command';
import type { Printer } from '../printer';
import { askRunner } from '../runner-call';

const matched = z.nullable(z.boolean());
const answerSchema = z.map(
  z.string(),
  struct({ matched, terms: z.array(struct({ term: z.string(), matched, values: dictSchema })) }),
);

/** `--preview-target --explain`. It exits as the preview does. */
export async function explain(
  master: Channel,
  { expression, type, delimiter }: TargetText,
  printer: Printer,
): Promise<number> {
  const args: Value[] = [expression, type, delimiter ?? null];
  const { value, isError } = await askRunner(master, { fun: 'manage.explain', args, kwargs: new Map() });
  if (isError) {
    complain(str(value));
    return EXIT.noTarget;
  }
  const explanations = Array.from(answerSchema.parse(value), ([minion, verdict]) => ({ minion, ...verdict }));
  printer.printOwn(value, (options) => formatExplanations(explanations, options));
  if (explanations.some((each) => each.matched)) return EXIT.ok;
  complain('No minions matched the target.');
  return EXIT.noTarget;
}
