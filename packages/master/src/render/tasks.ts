import { encode, type Call, type Dict, type MinionFacts, type PillarRequest, type Value } from '@brine/core';
import type { BodyOf, Channel } from '@brine/transport';
import { toRenderer } from './messages';

/** One piece of work for a render process. It may be attempted more than once. */
export interface RenderTask<Result> {
  /** Equal for tasks that render the same files, and so are likely to hang alike. */
  readonly kind: string;
  /** Whether its host calls run on the master, and so are worth throttling. */
  readonly callsMaster: boolean;
  send(renderer: Channel, attempt: number): Promise<Result>;
  makeHostCall(call: Call, renderer: Channel, attempt: number): Promise<Value>;
}

export function pillarTask(facts: MinionFacts, request: PillarRequest): RenderTask<Dict> {
  return {
    kind: 'pillar',
    callsMaster: true,
    send: (renderer, attempt) => renderer.request(toRenderer.pillar, { attempt, facts, request }),
    makeHostCall: (call, renderer, attempt) => renderer.request(toRenderer.makeCall, { attempt, call }),
  };
}

export function compileTask(
  compile: Omit<BodyOf<typeof toRenderer.compile>, 'attempt'>,
  askMinion: (call: Call) => Promise<Value>,
): RenderTask<Uint8Array> {
  const { source } = compile.request;
  return {
    kind: source.kind === 'sls' ? `sls ${source.names.join()}` : source.kind,
    callsMaster: false,
    send: (renderer, attempt) => renderer.request(toRenderer.compile, { ...compile, attempt }),
    makeHostCall: askMinion,
  };
}

/** The host calls of one task. A later attempt gets the answers that an earlier one got, so no call is made twice. */
export class CallRecord {
  readonly #answers = new Map<string, Promise<Value>[]>();

  /** Gives one attempt its view of the record. `make` is used only for a call that no earlier attempt has made. */
  replay(): (call: Call, make: () => Promise<Value>) => Promise<Value> {
    const timesAsked = new Map<string, number>();
    return (call, make) => {
      const key = encode(call).toString('latin1');
      const answers = this.#answers.get(key) ?? [];
      const index = timesAsked.get(key) ?? 0;
      this.#answers.set(key, answers);
      timesAsked.set(key, index + 1);
      return (answers[index] ??= make());
    };
  }
}
