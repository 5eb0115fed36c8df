import { setMaxListeners } from 'node:events';
import { masterId } from '@brine/config';
import { BrineError, describeError, dict, str, type FunctionReturn, type StateResult, type Value } from '@brine/core';
import { Returned } from '@brine/functions';
import { ConnectionLostError, hear, routes } from '@brine/transport';
import type { RunnerContext } from '../runners/context';
import { fromOrchestrator, toOrchestrator, type Assignment } from './messages';
import { OrchestratorProcess } from './orchestrator-process';
import { stepRoutes } from './step-routes';

const LONGEST_STEP_NAME = 200;

interface Setup {
  readonly program: string;
  readonly assignment: Assignment;
  /** Aborted when the master stops, which cannot wait for a step to end. */
  readonly closing: AbortSignal;
}

/** Runs one orchestration in a process of its own, and does on the master what its steps ask for. */
export async function supervise(setup: Setup, context: RunnerContext & { signal: AbortSignal }): Promise<Returned> {
  const { program, assignment, closing } = setup;
  const { signal, log } = context;
  signal.throwIfAborted();
  const child = new OrchestratorProcess(program, log);
  const over = new AbortController();
  signal.addEventListener('abort', () => child.stop(describeError(signal.reason)), { signal: over.signal });
  closing.addEventListener('abort', () => child.killSoon(describeError(closing.reason)), { signal: over.signal });

  const cutShort = (value: Value, reason: string): Returned => {
    context.cutShort?.({ outcome: signal.aborted && !closing.aborted ? 'killed' : 'interrupted', reason });
    return inSaltsShape(assignment, { value, retcode: 1 }, `The orchestration ended early because ${reason}.`);
  };
  const finished: StateResult[] = [];
  const forSteps = AbortSignal.any([signal, over.signal]);
  // Each parallel step listens to it.
  setMaxListeners(0, forSteps);
  const served = routes<null>(
    ...stepRoutes(assignment, child.channel, { ...context, signal: forSteps }),
    hear(fromOrchestrator.log, ({ level, message }) => log[level](`the orchestration ${assignment.jid}: ${message}`)),
    hear(fromOrchestrator.results, ({ results, total }) => {
      finished.push(...results);
      context.monitor?.update({ minion: `orchestration ${assignment.jid}`, total, ...tally(finished) });
    }),
  );
  child.channel.serve(served, null);
  try {
    const result = await child.channel.request(toOrchestrator.run, assignment);
    return signal.aborted ? cutShort(result.value, describeError(signal.reason)) : inSaltsShape(assignment, result);
  } catch (error) {
    if (!(error instanceof ConnectionLostError)) throw error;
    return cutShort(new Map(finished.map(({ key, fields }) => [key, fields])), await child.died);
  } finally {
    over.abort(new BrineError('its orchestration ended'));
    child.kill();
    context.monitor?.finish(`orchestration ${assignment.jid}`);
  }
}

function tally(finished: readonly StateResult[]) {
  return {
    done: finished.length,
    failed: finished.filter(({ fields }) => fields.get('result') === false).length,
    last: str(finished.at(-1)?.fields.get('__id__') ?? '').slice(0, LONGEST_STEP_NAME),
  };
}

function inSaltsShape(
  { call, masterOpts }: Assignment,
  { value, retcode, isError }: FunctionReturn,
  error?: string,
): Returned {
  if (isError) throw new BrineError(str(value).replace(/^ERROR: /, ''));
  const data = new Map<Value, Value>([[masterId(masterOpts), value]]);
  const failed = retcode === 0 ? 0 : 1;
  if (call.fun === 'state.show_sls') return new Returned(data, failed);
  return new Returned(dict({ data, outputter: 'highstate', retcode: failed, error }), failed, 'highstate');
}
