import { BrineError, OUTCOMES, struct, valueSchema, type Value } from '@brine/core';
import { newsOf, type MinionNews } from '@brine/output';
import * as z from 'zod/mini';

const byMinion = <Schema extends z.ZodMiniType>(schema: Schema) => z.optional(z.map(z.string(), schema));

const listedJobSchema = struct({
  jid: z.string(),
  Outcomes: byMinion(z.enum([...OUTCOMES, 'running'])),
  Reasons: byMinion(z.string()),
  Result: byMinion(struct({ return: valueSchema, retcode: z.int(), out: z.optional(z.string()) })),
});

/** What became of each minion, from the answer of `jobs.list_job`. */
export function newsOfListedJob(listed: Value): MinionNews[] {
  const { jid, Outcomes, Reasons, Result } = listedJobSchema.parse(listed);
  if (!Outcomes) throw new BrineError(`there is no job ${jid}; it may have been pruned`);
  return Array.from(Outcomes, ([minion, outcome]) => {
    const given = Result?.get(minion);
    const result = given && { value: given.return, retcode: given.retcode, outputter: given.out };
    return newsOf(minion, outcome === 'running' ? undefined : { outcome, reason: Reasons?.get(minion), result });
  });
}
