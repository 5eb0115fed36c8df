import { dict, saltCallsOf, type Dict, type FunctionReturn, type Value } from '@brine/core';
import type { Job } from '@brine/store';
import type { EventBus } from '../events';

/** A job's function, arguments and target in Salt's shapes. */
export function saltShapeOf({ calls, target, targetType }: Job): Record<'fun' | 'args' | 'target', Value> {
  return {
    ...saltCallsOf(calls),
    target: targetType === 'list' ? target.split(/[\s,]+/).filter(Boolean) : target,
  };
}

/** Fires the three events with which Salt begins a job. */
export function fireJobStart(events: EventBus, job: Job, minions: readonly string[], missing: readonly string[]): void {
  const { jid } = job;
  const subject = { kind: 'job', job, minions } as const;
  events.fire(jid, () => dict({ minions: [...minions] }), job.parentJid, subject);
  events.fire(
    `salt/job/${jid}/new`,
    () =>
      describeStart(job)
        .set('minions', [...minions])
        .set('missing', [...missing]),
    undefined,
    subject,
  );
  events.fire(`salt/job/${jid}/publish`, () => describeStart(job).set('ret', ''), undefined, subject);
}

function describeStart(job: Job): Dict {
  const { jid, targetType, user } = job;
  const { fun, args, target } = saltShapeOf(job);
  return dict({ jid, tgt: target, tgt_type: targetType, user, fun, arg: args });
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
    schedule: job.notes?.get('schedule'),
    metadata: job.notes?.get('metadata'),
    ...(job.origin !== 'master' && { tgt: job.target, tgt_type: job.targetType }),
  });
}
