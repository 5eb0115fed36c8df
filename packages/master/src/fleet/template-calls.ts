import { BrineError, dict, repr, str, type Call, type Value } from '@brine/core';
import { bindArguments } from '@brine/functions';
import { mineQuerySchema, type MineReader } from '@brine/target';
import { MINE_QUERY, RUNNER_CALL } from '../render/messages';
import type { RenderTask } from '../render/tasks';
import { runnerCallParameters, writtenCall } from '../launch/calls';
import type { Launcher } from '../launch/launcher';

const runnerCall = { name: RUNNER_CALL, parameters: runnerCallParameters };

/** The master answers a render's questions to the mine, as the minion that the render is for. */
export function readingMine<Result>(task: RenderTask<Result>, read: MineReader): RenderTask<Result> {
  return answering(task, MINE_QUERY, async ({ args }) => read(mineQuerySchema.parse(args[0])));
}

/** Lets a pillar or a reaction file ask the runners. A minion can have either rendered at will, so none may act. */
export function askingRunners<Result>(
  task: RenderTask<Result>,
  launcher: Launcher,
  takeSecrets?: (secrets: string[]) => void,
): RenderTask<Result> {
  return answering(task, RUNNER_CALL, async ({ args, kwargs }) => {
    const written = bindArguments(runnerCall, args, kwargs);
    const { name: fun, full_return } = written;
    if (fun === 'pillar.show_pillar') throw new BrineError(`a pillar cannot call ${fun}, which would compile it again`);
    if (launcher.isActing(fun))
      throw new BrineError(`a template may only ask questions, and the runner ${repr(fun)} acts`);
    const { value, retcode, isError } = await launcher.runner(
      writtenCall(written),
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
