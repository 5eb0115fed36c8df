import { BrineError, describeError, siteCallOf, str } from '@brine/core';
import type { Dict, Draft, DraftState, FunctionCaller } from '@brine/core';
import { checkStage } from './check';
import { Editor } from './editor';
import { readEdits, type Edits } from './edits';
import { explainFailure } from './failure';
import type { TransformContext } from './interface';
import { entriesOf } from './requisite-lists';
import { faultOf, type Step } from './step';
import { Workbench } from './workbench';

/** What a stage's transforms may know and do. */
export interface Surroundings {
  readonly grains: Dict;
  readonly pillar: Dict;
  readonly functions: Pick<FunctionCaller, 'call'>;
}

/** Applies the transforms of one stage, which are in order. What it throws names the one at fault. */
export async function applyTransforms(draft: Draft, steps: readonly Step[], around: Surroundings): Promise<Draft> {
  const bench = new Workbench(draft);
  const context = contextFor(bench, around);
  for (const step of steps) {
    const edits = await editsOf(step, bench, context);
    try {
      new Editor(step, bench).apply(edits);
    } catch (error) {
      throw error instanceof BrineError ? faultOf(step.name, error.message) : error;
    }
  }
  const result = bench.finish();
  checkStage(draft, result, bench.entries);
  return result;
}

type ContextWith = (call: (make: () => Promise<unknown>) => Promise<unknown>) => TransformContext;

async function editsOf(step: Step, bench: Workbench, contextWith: ContextWith): Promise<Edits> {
  const handed = bench.ofTypes(step.consumes);
  const states = Object.freeze(handed.map((entry) => entry.view(bench.forms)));
  const answers: Promise<unknown>[] = [];
  const recording = contextWith((make) => {
    const answer = make();
    answers.push(answer.catch(() => undefined));
    return answer;
  });
  let given: unknown;
  try {
    given = await step.run(states, recording);
  } catch (error) {
    const replaying = contextWith(() => answers.shift() ?? Promise.resolve());
    throw await explainFailure(error, {
      transform: step.name,
      handed,
      states,
      repeat: (watched) => step.run(watched, replaying),
    });
  }
  try {
    return readEdits(given);
  } catch (error) {
    throw faultOf(step.name, `gave malformed edits: ${describeError(error)}`);
  }
}

function contextFor(bench: Workbench, { grains, pillar, functions }: Surroundings): ContextWith {
  const siteCall = siteCallOf(functions);
  const shown = { grains: bench.forms.onDemand(grains), pillar: bench.forms.onDemand(pillar) };
  const call: TransformContext['call'] = async (fun, ...args) => {
    if (fun.startsWith('state.'))
      throw new BrineError(`it cannot call ${fun}, whose catalog it would have to transform`);
    return siteCall(fun, ...args);
  };
  const stateAt = (key: string, asker: string): DraftState => {
    const state = bench.find(key)?.state;
    if (!state) throw new BrineError(`${asker} takes a state that the transform was handed`);
    return state;
  };
  return (through) => ({
    ...shown,
    call: (fun, ...args) => through(() => call(fun, ...args)),
    originOf({ key }) {
      const { saltenv, place } = stateAt(key, 'originOf');
      return { saltenv, file: place.file, line: place.line };
    },
    textsOf: ({ key }, argument) => entriesOf(stateAt(key, 'textsOf').args.get(argument)).map(str),
  });
}
