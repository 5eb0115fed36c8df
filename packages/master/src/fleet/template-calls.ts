import { BrineError, dict, repr, str, type Call, type Value } from '@brine/core';
import { anything, bindArguments, flag, listOf, mapping, optional, otherNamed, required, text } from '@brine/functions';
import { mineQuerySchema, type MineReader } from '@brine/target';
import { MINE_QUERY, RUNNER_CALL } from '../render/messages';
import type { RenderTask } from '../render/tasks';
import type { Launcher } from '../launch/launcher';

const runnerCall = {
  name: RUNNER_CALL,
  parameters: {
    name: required(text, 'The runner.'),
    arg: optional(listOf(anything), 'Its positional arguments.', []),
    kwarg: optional(mapping, 'Its named arguments.'),
    full_return: optional(flag, 'Give the call, with its value under `return`.', false),
    others: otherNamed('More named arguments for it.'),
  },
};

/** The master answers a render's questions to the mine, as the minion that the render is for. */
export function readingMine<Result>(task: RenderTask<Result>, read: MineReader): RenderTask<Result> {
  return answering(task, MINE_QUERY, async ({ args }) => read(mineQuerySchema.parse(args[0])));
}

/** Lets a pillar template ask the runners. A minion can have its pillar compiled at will, so none may act. */
export function askingRunners<Result>(
  task: RenderTask<Result>,
  launcher: Launcher,
  takeSecrets: (secrets: string[]) => void,
): RenderTask<Result> {
  return answering(task, RUNNER_CALL, async ({ args, kwargs }) => {
    const { name: fun, arg, kwarg = dict(), full_return, others } = bindArguments(runnerCall, args, kwargs);
    if (fun === 'pillar.show_pillar') throw new BrineError(`a pillar cannot call ${fun}, which would compile it again`);
    if (launcher.isActing(fun))
      throw new BrineError(`a pillar may only ask questions, and the runner ${repr(fun)} acts`);
    const named = new Map([...kwarg, ...others].map(([key, value]) => [str(key), value]));
    const { value, retcode, isError } = await launcher.runner(
      { fun, args: arg, kwargs: named },
      { user: 'pillar' },
      { takeSecrets },
    );
    if (isError) throw new BrineError(str(value).replace(/^ERROR: /, ''));
    return full_return ? dict({ fun: `runner.${fun}`, return: value, success: retcode === 0 }) : value;
  });
}

function answering<Result>(
  task: RenderTask<Result>,
  fun: string,
  answer: (call: Call) => Promise<Value>,
): RenderTask<Result> {
  return {
    ...task,
    makeHostCall: (call, ...rest) => (call.fun === fun ? answer(call) : task.makeHostCall(call, ...rest)),
  };
}
