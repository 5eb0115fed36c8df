import { str, struct, valueSchema, type Call } from '@brine/core';
import { FLEET_OUTCOMES, formatGroups } from '@brine/output';
import type { Channel } from '@brine/transport';
import * as z from 'zod/mini';
import { complain, EXIT } from './command';
import { describePlan } from './plan-hint';
import type { Printer } from './printer';
import { askRunner } from './runner-call';

const texts = z.array(z.string());

const variantSchema = struct({
  minions: texts,
  name: z.string(),
  comment: z.string(),
  changes: z.optional(valueSchema),
  warnings: texts,
  source: z.optional(z.string()),
});

const stateSchema = struct({
  id: z.string(),
  fun: z.string(),
  outcome: z.enum(['clean', 'changed', 'failed', 'pending']),
  doubt: z.optional(z.enum(['would fail', 'uncertain'])),
  variants: z.array(variantSchema),
});

const groupSchema = struct({
  outcome: z.enum(FLEET_OUTCOMES),
  minions: texts,
  reason: z.optional(z.string()),
  value: z.optional(valueSchema),
  states: z.array(stateSchema),
});

const reportSchema = struct({
  jid: z.string(),
  in_sync: texts,
  drifted: texts,
  unknown: texts,
  groups: z.array(groupSchema),
});

/** `state.drift`, the one runner whose own code is the command's exit code. */
export async function printDrift(master: Channel, call: Call, printer: Printer): Promise<number> {
  const { value, retcode, isError } = await askRunner(master, call);
  if (isError) {
    complain(str(value));
    return EXIT.failed;
  }
  const { jid, in_sync: inSync, drifted, unknown, groups } = reportSchema.parse(value);
  const tally = `${inSync.length} in sync, ${drifted.length} drifted, ${unknown.length} could not be checked`;
  printer.printOwn(value, (options) => `${formatGroups(groups, options)}${tally}\n`);
  if (printer.isForPeople && groups.some(({ outcome }) => outcome === 'would change')) complain(describePlan(jid));
  return retcode;
}
