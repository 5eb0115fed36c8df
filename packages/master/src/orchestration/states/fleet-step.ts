import { BATCH_SIZE_FORMS, BrineError, compareText, describeAbsence, hasRun, readBatchSize } from '@brine/core';
import type { BatchSize, Call, Ending, Value } from '@brine/core';
import { either, flag, integer, listOf, number, oneOf, oneOrMore, optional, required, text } from '@brine/functions';
import type { Arguments, PlanContext, ValueType } from '@brine/functions';
import { TARGET_TYPES } from '@brine/target';
import type { TargetText } from '@brine/transport';
import { writtenTarget } from '../../launch/targets';
import type { StepReturns } from '../master-client';
import type { StepJob } from '../messages';

/** A step with no `batch` goes through a window too, so that stopping it takes back the offers that still stand. */
const ALL_AT_ONCE: BatchSize = { amount: Number.MAX_SAFE_INTEGER, isPercent: false };

export const batchSize: ValueType<BatchSize> = {
  label: BATCH_SIZE_FORMS,
  read: (value) => readBatchSize(text.read(value) ?? ''),
};

function atLeast(least: number, type: ValueType<number>): ValueType<number> {
  return {
    label: `${type.label}, at least ${least}`,
    read: (value) => [type.read(value)].find((read) => read !== undefined && read >= least),
  };
}

export const seconds = atLeast(0, number);

/** What `salt.state` and `salt.function` share. */
export const fleetParameters = {
  tgt: required(either(text, listOf(text)), 'The minions.'),
  tgt_type: optional(oneOf(...TARGET_TYPES), "The target's type."),
  expr_form: optional(oneOf(...TARGET_TYPES), 'An older name for tgt_type.'),
  batch: optional(batchSize, 'How many minions run at once: a number, or a percentage of those that are connected.'),
  batch_wait: optional(seconds, 'Seconds before a place in the batch is filled again.', 0),
  subset: optional(atLeast(1, integer), 'Run on only this many of the minions, chosen at random.'),
  allow_fail: optional(atLeast(0, integer), 'How many minions may fail without failing the step.', 0),
  fail_minions: optional(oneOrMore(text), 'Minions whose failures are not counted.', []),
  failhard: optional(flag, 'Stop the batch once more minions have failed than are allowed to, and then the run.'),
  timeout: optional(seconds, 'Seconds that a minion has to take the job, or to come back in mid-job.'),
  ssh: optional(flag, 'Only False is supported.', false),
};

export const FLEET_REFUSED = ['roster', 'ret', 'ret_config', 'ret_kwargs'];

export type FleetArguments = Arguments<typeof fleetParameters> & { readonly expect_minions: boolean };

export function targetOf({ tgt, tgt_type, expr_form, ssh }: FleetArguments): TargetText {
  if (ssh) throw new BrineError("Salt's argument 'ssh' is not supported");
  return writtenTarget(tgt, tgt_type ?? expr_form);
}

export function jobFor(call: Call, args: FleetArguments, { stateId, opts }: PlanContext): StepJob {
  const stopsEarly = args.batch !== undefined && (args.failhard ?? opts.get('failhard') === true);
  const batch = {
    size: args.batch ?? ALL_AT_ONCE,
    waitSeconds: args.batch ? args.batch_wait : 0,
    maxFailures: stopsEarly ? args.allow_fail + 1 : undefined,
    excused: excusedBy(args),
  };
  return { step: stateId, target: targetOf(args), call, batch, subset: args.subset, timeoutSeconds: args.timeout };
}

function excusedBy({ fail_minions }: FleetArguments): string[] {
  return fail_minions.flatMap((names) => names.split(',').map((name) => name.trim()));
}

export interface Verdict {
  readonly succeeded: boolean;
  /** What each minion returned or, where one was expected to, what became of it. Sorted by id. */
  readonly values: ReadonlyMap<string, Value>;
  /** Those that failed, excused or not. */
  readonly failing: ReadonlySet<string>;
  /** Those whose failures count. */
  readonly counted: readonly string[];
  /** A line for each reason why some minions gave no return. */
  readonly absences: readonly string[];
}

/** Whether a step's job went well enough. A batch that stopped short never did. */
export function judge({ endings }: StepReturns, args: FleetArguments, isGood: (value: Value) => boolean): Verdict {
  const values = new Map<string, Value>();
  const failing = new Set<string>();
  const absent = new Map<string, string[]>();
  for (const [minion, ending] of [...endings].sort(([a], [b]) => compareText(a, b))) {
    const { outcome, result } = ending;
    if (outcome === 'returned' && result) {
      values.set(minion, result.value);
      if (result.retcode !== 0 || !isGood(result.value)) failing.add(minion);
      continue;
    }
    const why = describeOutcome(ending);
    if (!absent.get(why)?.push(minion)) absent.set(why, [minion]);
    if (outcome === 'not started' || !(hasRun(ending) || args.expect_minions)) continue;
    values.set(minion, result?.value ?? describeAbsence(ending));
    failing.add(minion);
  }
  const excused = new Set(excusedBy(args));
  const counted = [...failing].filter((minion) => !excused.has(minion));
  const isWhole = [...endings.values()].every(({ outcome }) => outcome !== 'not started');
  const absences = [...absent].map(([why, minions]) => `${minions.join(', ')}: ${why}`);
  return { succeeded: isWhole && counted.length <= args.allow_fail, values, failing, counted, absences };
}

function describeOutcome({ outcome, reason }: Ending): string {
  return reason === undefined ? outcome : `${outcome} (${reason})`;
}

/** `web1, web2.` after `lead`, or nothing if there are none. */
export function naming(lead: string, minions: Iterable<string>): string[] {
  const names = [...minions].join(', ');
  return names === '' ? [] : [`${lead} ${names}.`];
}
