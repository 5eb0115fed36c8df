import type { Duplex } from 'node:stream';
import { isDict, silentLogger, StopRequest, str } from '@brine/core';
import type { Dict, FunctionReturn, Logger, StateResult } from '@brine/core';
import { answer, channelOver, hear, objectionToSending, routes } from '@brine/transport';
import { loggerTo } from '../render/forwarded-log';
import { MasterClient } from './master-client';
import { fromOrchestrator, toOrchestrator, type Assignment } from './messages';
import { orchestrationTools, type OrchestrationTools } from './states';

/** A state run on the master's own host, with the `salt.*` states among its tools. */
export interface LocalRun extends Omit<Assignment, 'environment' | 'secrets'> {
  readonly onMaster: OrchestrationTools & { readonly master: MasterClient };
  readonly signal: AbortSignal;
  readonly log: Logger;
  readonly onResults: (results: StateResult[], total: number) => void;
}

/** The life of an orchestration's process. `perform` is the masterless minion, which this package cannot import. */
export async function serveOrchestration(
  pipe: Duplex,
  perform: (run: LocalRun) => Promise<FunctionReturn>,
): Promise<void> {
  const channel = channelOver(pipe, silentLogger);
  const master = new MasterClient(channel);
  const stopper = new AbortController();
  const served = routes<null>(
    master.endingsRoute,
    answer(toOrchestrator.probe, () => null),
    hear(toOrchestrator.stop, (reason) => stopper.abort(new StopRequest(reason, 'terminate'))),
    answer(toOrchestrator.run, async ({ environment, secrets, ...assignment }) => {
      master.secrets.add(secrets);
      if (environment) adopt(environment);
      const result = await perform({
        ...assignment,
        onMaster: { master, ...orchestrationTools(master) },
        signal: stopper.signal,
        log: master.secrets.guard(loggerTo((line) => channel.notify(fromOrchestrator.log, line), false)),
        onResults(results, total) {
          const brief = results.map(({ key, fields }) => ({ key, fields: withoutReturns(fields) }));
          channel.notify(fromOrchestrator.results, { results: brief, total });
        },
      });
      return toSend(result);
    }),
  );
  channel.serve(served, null);
  await channel.closed;
}

/** Done here and not at the spawn, so that the operator's `NODE_OPTIONS` cannot change how Brine itself runs. */
function adopt(environment: ReadonlyMap<string, string>): void {
  for (const name of Object.keys(process.env)) Reflect.deleteProperty(process.env, name);
  Object.assign(process.env, Object.fromEntries(environment));
}

function toSend(result: FunctionReturn): FunctionReturn {
  const { value } = result;
  if (!isDict(value)) return result;
  // A minion's own dry run exits with a failure that it predicts, and so must the dry run of a step on it.
  const isDoomed = [...value].some(
    ([key, step]) => str(key).startsWith('salt_|-') && isDict(step) && step.get('presult') === false,
  );
  const judged = { ...result, retcode: result.retcode || Number(isDoomed) };
  if (objectionToSending(judged) === undefined) return judged;
  return {
    ...judged,
    value: new Map([...value].map(([key, step]) => [key, isDict(step) ? withoutReturns(step) : step])),
  };
}

/** The minions' returns can be far larger than all else, and the step's own job has them. */
function withoutReturns(fields: Dict): Dict {
  const brief = new Map(fields);
  for (const name of ['changes', 'pchanges']) {
    const changes = fields.get(name) ?? null;
    if (isDict(changes) && changes.has('ret'))
      brief.set(name, new Map([['ret', "Left out here: see the step's own job."]]));
  }
  return brief;
}
