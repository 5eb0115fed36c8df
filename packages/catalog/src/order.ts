import { BrineError, REQUISITE_KINDS, type DeclaredState, type Reference, type RequisiteKind } from '@brine/core';
import { itemAt, membersOf, postOrder } from './graph';
import type { Graph } from './link';
import { describeState } from './messages';

/** Running a state or group, or probing it for a `prereq`, packed into one number. */
type Step = number;

const stepOf = (reference: Reference, isProbe: boolean): Step => reference * 2 + Number(isProbe);
const referenceOf = (step: Step): Reference => step >> 1;
const isProbing = (step: Step): boolean => (step & 1) === 1;

export class CycleError extends BrineError {
  constructor(
    message: string,
    readonly members: readonly DeclaredState[],
  ) {
    super(message);
  }
}

export interface RunningOrder {
  readonly run: readonly number[];
  /** The states that a `prereq` asks about and nothing runs. */
  readonly onlyProbed: readonly number[];
}

/** Salt's order: each of `wanted` in turn, straight after those of its requisites that have not run yet. */
export function runningOrder(graph: Graph, wanted: readonly number[]): RunningOrder {
  const finished = new Set<Step>();
  const steps = postOrder(
    wanted.map((index) => stepOf(index, false)),
    {
      childrenOf: (step) =>
        step < 0 ? memberSteps(graph, step, finished) : requisiteSteps(graph, step).map((each) => each.step),
      onFinish: (step) => finished.add(step),
      onCycle(path) {
        throw cycleError(graph, path);
      },
    },
  ).filter((step) => step >= 0);
  return {
    run: steps.filter((step) => !isProbing(step)).map(referenceOf),
    onlyProbed: steps
      .filter((step) => isProbing(step) && !finished.has(stepOf(referenceOf(step), false)))
      .map(referenceOf),
  };
}

/** A probe needs all that a run needs, except the states that are waiting for its answer. */
function requisiteSteps({ states }: Graph, step: Step): { kind: RequisiteKind; step: Step }[] {
  const { requisites } = itemAt(states, referenceOf(step));
  const steps: { kind: RequisiteKind; step: Step }[] = [];
  if (!requisites) return steps;
  for (const kind of REQUISITE_KINDS) {
    if (kind === 'prerequired' && isProbing(step)) continue;
    for (const reference of requisites.get(kind) ?? [])
      steps.push({ kind, step: stepOf(reference, kind === 'prereq') });
  }
  return steps;
}

/** Inner groups follow the states, so that they too finish and are not opened again. */
function memberSteps({ groups }: Graph, group: Step, finished: ReadonlySet<Step>): Step[] {
  const stepFor = (reference: Reference): Step => stepOf(reference, isProbing(group));
  const childrenOf = (reference: Reference): readonly Reference[] => membersOf(groups.all, reference);
  if (groups.listed.has(referenceOf(group))) return childrenOf(referenceOf(group)).map(stepFor);
  const members = postOrder(childrenOf(referenceOf(group)), {
    childrenOf,
    isDone: (reference) => finished.has(stepFor(reference)),
  });
  const states = members.filter((member) => member >= 0).sort((a, b) => a - b);
  return [...states, ...members.filter((member) => member < 0)].map(stepFor);
}

function cycleError(graph: Graph, path: readonly Step[]): BrineError {
  const links = path.flatMap((step, position) => {
    if (step < 0) return [];
    const next = path[(position + 1) % path.length];
    const kind = requisiteSteps(graph, step).find((each) => each.step === next)?.kind;
    return [{ state: itemAt(graph.states, referenceOf(step)), kind }];
  });
  const lines = links.map(({ state, kind }, position) => {
    const next = itemAt(links, (position + 1) % links.length).state;
    const relation = kind === 'prerequired' ? 'is the prereq target of' : `has ${kind ?? 'a requisite'} on`;
    return `  ${describeState(state)} ${relation} '${next.module}: ${next.id}'`;
  });
  return new CycleError(
    ['the requisites form a cycle, so nothing was run:', ...lines].join('\n'),
    links.map(({ state }) => state),
  );
}
