import * as z from 'zod/mini';
import type { FunctionReturn } from './calls';
import type { StateResult } from './catalog';
import { functionReturnSchema, struct } from './values/schemas';

export const jidSchema = z.string().check(z.regex(/^\d{20}$/));

/** The named outcomes, in one of which every targeted minion ends. */
export const OUTCOMES = [
  'returned',
  'declined',
  'not connected',
  'not started',
  'interrupted',
  'killed',
  'lost',
] as const;

export const endingSchema = struct({
  outcome: z.enum(OUTCOMES),
  /** Why the outcome is not `returned`, as a clause. */
  reason: z.optional(z.string()),
  /** What the function gave, or for a run that was cut short, the states that had finished. */
  result: z.optional(functionReturnSchema),
});

/** How a job ended on one minion. */
export type Ending = z.output<typeof endingSchema>;
export type JobOutcome = Ending['outcome'];

/** For an id that a target lists in vain. */
export const UNKNOWN_MINION: Ending = {
  outcome: 'not connected',
  reason: 'no minion with this id has an accepted key',
};

/** Whether the minion ran the job, in part or perhaps. */
export function hasRun({ outcome }: Ending): boolean {
  return outcome !== 'not connected' && outcome !== 'declined' && outcome !== 'not started';
}

/** What a state run that was cut short has to show: the states that had finished, if any had. */
export function partialReturn(results: readonly StateResult[]): FunctionReturn | undefined {
  if (results.length === 0) return undefined;
  return { value: new Map(results.map(({ key, fields }) => [key, fields])), retcode: 1, outputter: 'highstate' };
}

/** What stands in place of a return. It begins as Salt's message does, which scripts look for. */
export function describeAbsence(ending: Ending | undefined): string {
  const reason = ending?.reason === undefined ? '' : ` ${capitalised(ending.reason)}.`;
  return `Minion did not return. [${capitalised(ending?.outcome ?? 'still running')}]${reason}`;
}

function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
