import { dict, saltCallsOf, type Dict, type FunctionReturn, type Value } from '@brine/core';
import type { Job } from '@brine/store';

/** A job's function, arguments and target in Salt's shapes. */
export function saltShapeOf({ calls, target, targetType }: Job): Record<'fun' | 'args' | 'target', Value> {
  return {
    ...saltCallsOf(calls),
    target: targetType === 'list' ? target.split(/[\s,]+/).filter(Boolean) : target,
  };
}

export function describeStart(job: Job, minions: readonly string[], missing: readonly string[]): Dict {
  const { jid, targetType, user } = job;
  const { fun, args, target } = saltShapeOf(job);
  return dict({
    jid,
    tgt: target,
    tgt_type: targetType,
    user,
    fun,
    arg: args,
    minions: [...minions],
    missing: [...missing],
  });
}

export function describeEnding(job: Job, id: string, { value, retcode, outputter }: FunctionReturn): Dict {
  const { jid, user } = job;
  const { fun, args } = saltShapeOf(job);
  return dict({
    id,
    jid,
    fun,
    fun_args: args,
    return: value,
    retcode,
    success: retcode === 0,
    user,
    cmd: '_return',
    out: outputter,
  });
}
