import { BrineError, describeError, str, type DeclaredState } from '@brine/core';
import { describeState } from '../messages';
import type { Entry } from './entry';
import { isFields } from './forms';
import type { TransformState } from './interface';
import { faultOf } from './step';

const MOST_STATES_SHOWN = 5;
const WRITE_TO_FROZEN = /^Cannot (assign to read only|add|delete|define|redefine) property|which has only a getter$/;

/** A failure of a transform that is not its own verdict. The message completes "the transform 'NAME' ...". */
export class Breakdown extends BrineError {}

export interface Attempt {
  readonly transform: string;
  readonly handed: readonly Entry[];
  readonly states: readonly TransformState[];
  /** Runs the transform once more, on the answers that its calls got the first time. */
  readonly repeat: (states: readonly TransformState[]) => unknown;
}

/** Says what a transform threw, with the place of each state that it is about. */
export async function explainFailure(error: unknown, attempt: Attempt): Promise<BrineError> {
  if (error instanceof Breakdown) return faultOf(attempt.transform, error.message);
  const message = describeError(error);
  const isWrite = error instanceof TypeError && WRITE_TO_FROZEN.test(message);
  const isSlip = error instanceof TypeError || error instanceof ReferenceError;
  const verb = isWrite ? 'changed its input, which is frozen' : isSlip ? 'failed' : 'rejected the catalog';
  const fault = faultOf(attempt.transform, `${verb}: ${message}`);
  const states = isWrite ? await writtenTo(attempt) : isSlip ? [] : subjectsOf(error, message, attempt.handed);
  fault.trail.push(...states.slice(0, MOST_STATES_SHOWN).map((state) => `about ${describeState(state)}`));
  fault.trail.push(...lineOf(error instanceof Error ? error.stack : undefined).map((line) => `thrown at ${line}`));
  return fault;
}

/** The line of a site's file at which an error arose, if its stack has one. */
export function lineOf(stack: string | undefined): string[] {
  const [, file, line] = /\/(_transforms\/[^\n:?]+)(?:\?\w+)?:(\d+)/.exec(stack ?? '') ?? [];
  return file === undefined || line === undefined ? [] : [`${file}:${line}`];
}

/** The state that is the error's `cause`, or else those whose ID or name stands in its message. */
function subjectsOf(error: unknown, message: string, handed: readonly Entry[]): DeclaredState[] {
  const cause = error instanceof Error ? error.cause : undefined;
  const subject = isFields(cause) ? handed.find(({ key }) => key === cause.key) : undefined;
  if (subject) return [subject.state];
  const spaced = (text: string): string => ` ${text.replace(/[\s'"`,;()]+|[.:](?=\s|$)/g, ' ').trim()} `;
  const words = spaced(message);
  return handed
    .map(({ state }) => state)
    .filter(({ id, name }) => words.includes(spaced(id)) || words.includes(spaced(str(name))));
}

/** JavaScript does not say which frozen object was written to, and watching them all would slow every run. */
async function writtenTo({ handed, states, repeat }: Attempt): Promise<DeclaredState[]> {
  const written: DeclaredState[] = [];
  const watched = states.map((state, index) => {
    const refuse = (): boolean => written.push(...handed.slice(index, index + 1).map((entry) => entry.state)) < 0;
    return watch(state, { set: refuse, deleteProperty: refuse, defineProperty: refuse });
  });
  try {
    await repeat(Object.freeze(watched));
  } catch {
    // That is the failure which is being explained.
  }
  return written.slice(-1);
}

function watch<T extends object>(data: T, traps: ProxyHandler<object>): T {
  const copy = structuredClone(data);
  for (const [key, part] of Object.entries(data)) {
    if (isFields(part) || Array.isArray(part)) Reflect.set(copy, key, watch(part, traps));
  }
  return new Proxy<T>(copy, traps);
}
