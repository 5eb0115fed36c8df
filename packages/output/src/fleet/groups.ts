import { compareText, isDict, OUTCOMES, type Ending, type Value } from '@brine/core';
import { readRun, type StateReport } from '../highstate/report';
import { groupAlike, type Alike } from './alike';

/** What happened to a group, in the order in which groups are listed: what needs attention comes last. */
export const FLEET_OUTCOMES = [
  'unchanged',
  'changed',
  'would change',
  'returned',
  'running',
  'would fail',
  'failed',
  ...OUTCOMES.filter((outcome) => outcome !== 'returned'),
] as const;

export type FleetOutcome = (typeof FLEET_OUTCOMES)[number];

/** Minions to which the same happened: the same states ended in the same ways, or they returned the same value. */
export interface FleetGroup {
  readonly outcome: FleetOutcome;
  readonly minions: readonly string[];
  /** Why they gave no return. */
  readonly reason?: string | undefined;
  /** What they returned, unless that is a state run. */
  readonly value?: Value | undefined;
  /** The states that had something to do or say, in the order in which they ran. */
  readonly states: readonly FleetState[];
}

export type LazyFleetGroup = Omit<FleetGroup, 'states'> & { readonly states: Iterable<FleetState> };

export interface FleetState extends Pick<StateReport, 'id' | 'fun' | 'outcome'> {
  readonly doubt?: StateReport['doubt'];
  /** Each of the group's minions is in one. The largest comes first. */
  readonly variants: readonly StateVariant[];
}

export interface StateVariant extends Pick<StateReport, 'name' | 'comment' | 'warnings'> {
  readonly minions: readonly string[];
  /** What changed or, in a dry run, what would. */
  readonly changes?: Value | undefined;
  /** The file and line of a state that fails. */
  readonly source?: string | undefined;
}

/** All that counts of one minion's ending, which is little where most states had nothing to do. */
export interface MinionNews {
  readonly minion: string;
  readonly outcome: FleetOutcome;
  readonly reason?: string | undefined;
  readonly value?: Value | undefined;
  readonly states: readonly StateReport[];
}

/** A minion without an ending is still running the job. */
export function newsOf(minion: string, ending: Ending | undefined): MinionNews {
  if (!ending) return { minion, outcome: 'running', states: [] };
  const { outcome, reason, result } = ending;
  const run = result?.outputter === 'highstate' ? readRun(result.value) : undefined;
  const states = run?.filter((state) => state.outcome !== 'clean' || state.warnings.length > 0) ?? [];
  if (outcome !== 'returned' || !result) return { minion, outcome, reason, states };
  if (run) return { minion, outcome: outcomeOfRun(states, result.retcode, isDryRun(result.value)), states };
  return { minion, outcome: result.retcode === 0 ? 'returned' : 'failed', value: withoutPid(result.value), states };
}

/** Groups a job's minions by what happened to them. Times, durations and process ids never tell two apart. */
export function groupFleet(fleet: readonly MinionNews[]): FleetGroup[] {
  return sortFleet(fleet).map((group) => ({ ...group, states: [...group.states] }));
}

/** The same, but a group's states are compared only as they are read, which is most of the work. */
export function sortFleet(fleet: readonly MinionNews[]): LazyFleetGroup[] {
  const sorted = fleet.toSorted((a, b) => compareText(a.minion, b.minion));
  return groupAlike(sorted, shapeOf)
    .map(groupOf)
    .sort((a, b) => FLEET_OUTCOMES.indexOf(a.outcome) - FLEET_OUTCOMES.indexOf(b.outcome));
}

function shapeOf({ outcome, reason, value, states }: MinionNews): Value {
  const ended = states.map((state) => [state.id, state.fun, state.outcome, state.doubt ?? null]);
  return [FLEET_OUTCOMES.indexOf(outcome), reason ?? null, value ?? null, ended];
}

function groupOf({ members, shared }: Alike<MinionNews>): LazyFleetGroup {
  const [{ outcome, reason, value, states }] = members;
  function* compared(): Generator<FleetState> {
    for (const [index, { id, fun, outcome, doubt }] of states.entries()) {
      yield { id: shared(id), fun, outcome, doubt, variants: variantsOf(members, index) };
    }
  }
  return {
    outcome,
    minions: members.map(({ minion }) => minion),
    reason: reason === undefined ? undefined : shared(reason),
    value: value === undefined ? undefined : shared(value),
    states: compared(),
  };
}

function variantsOf(members: readonly MinionNews[], index: number): StateVariant[] {
  const reports = members.flatMap(({ minion, states }) => {
    const state = states[index];
    return state ? [{ ...state, minion, changes: withoutPid(state.predictedChanges ?? state.changes ?? null) }] : [];
  });
  return groupAlike(reports, ({ name, comment, changes, warnings }) => [name, comment, changes, [...warnings]]).map(
    ({ members: [first, ...others], shared }) => ({
      minions: [first, ...others].map(({ minion }) => minion),
      name: shared(first.name),
      comment: shared(first.comment),
      changes: shared(first.changes) ?? undefined,
      warnings: first.warnings.map((warning) => shared(warning)),
      source: first.source,
    }),
  );
}

function outcomeOfRun(states: readonly StateReport[], retcode: number, isDry: boolean): FleetOutcome {
  if (retcode !== 0) return isDry ? 'would fail' : 'failed';
  if (states.some(({ doubt }) => doubt === 'would fail')) return 'would fail';
  if (states.some(({ outcome }) => outcome === 'pending')) return 'would change';
  return states.some(({ changes }) => changes !== undefined) ? 'changed' : 'unchanged';
}

function isDryRun(run: Value): boolean {
  const [first = null] = isDict(run) ? run.values() : [];
  return isDict(first) && first.has('presult');
}

/** A command's report names its process, which is never the same on two hosts. */
function withoutPid(value: Value): Value {
  if (!isDict(value) || !value.has('retcode')) return value;
  return new Map([...value].filter(([key]) => key !== 'pid'));
}
