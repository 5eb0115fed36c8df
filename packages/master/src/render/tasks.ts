import { BrineError, type Call, type Dict, type MinionFacts, type PillarRequest, type Value } from '@brine/core';
import { ConnectionLostError, type BodyOf, type Channel } from '@brine/transport';
import type { Reactions } from '../reactor/reaction';
import { toRenderer, type EncodedCompile } from './messages';

/** One piece of work for a render process. It may be attempted more than once. */
export interface RenderTask<Result> {
  /** Equal for tasks that render the same files, and so are likely to hang alike. */
  readonly kind: string;
  /** Whom it is for. Minions take turns. */
  readonly minion: string;
  /** Whether its host calls run on the master, and so are worth throttling. */
  readonly callsMaster: boolean;
  send(renderer: Channel, attempt: number): Promise<Result>;
  makeHostCall(call: Call, renderer: Channel, attempt: number): Promise<Value>;
  onSecrets?(secrets: string[]): void;
}

export function pillarTask(facts: MinionFacts, request: PillarRequest, snapshot: string | undefined): RenderTask<Dict> {
  return {
    kind: 'pillar',
    minion: facts.id,
    callsMaster: true,
    send: (renderer, attempt) => renderer.request(toRenderer.pillar, { attempt, snapshot, facts, request }),
    makeHostCall: callOnMaster,
  };
}

export function reactionTask(
  order: Omit<BodyOf<typeof toRenderer.reactions>, 'attempt'>,
  onHostCall: () => void,
): RenderTask<Reactions[]> {
  return {
    kind: `reaction ${order.files}`,
    minion: '',
    callsMaster: true,
    send: (renderer, attempt) => renderer.request(toRenderer.reactions, { ...order, attempt }),
    makeHostCall(...call) {
      onHostCall();
      return callOnMaster(...call);
    },
  };
}

function callOnMaster(call: Call, renderer: Channel, attempt: number): Promise<Value> {
  return renderer.request(toRenderer.makeCall, { attempt, call }).catch((error: unknown) => {
    if (!(error instanceof ConnectionLostError)) throw error;
    throw new BrineError(`the render process died during ${call.fun}, which may have run and is not repeated`);
  });
}

export function compileTask(
  compile: Omit<BodyOf<typeof toRenderer.compile>, 'attempt'>,
  askMinion: (call: Call) => Promise<Value>,
): RenderTask<EncodedCompile> {
  const { source } = compile.request;
  return {
    kind: source.kind === 'sls' ? `sls ${source.names.join()}` : source.kind,
    minion: compile.facts.id,
    callsMaster: false,
    send: (renderer, attempt) => renderer.request(toRenderer.compile, { ...compile, attempt }),
    makeHostCall: askMinion,
  };
}

export function delayedTask(
  compile: Omit<BodyOf<typeof toRenderer.delayed>, 'attempt'>,
  askMinion: (call: Call) => Promise<Value>,
): RenderTask<EncodedCompile> {
  return {
    kind: 'delayed',
    minion: compile.facts.id,
    callsMaster: false,
    send: (renderer, attempt) => renderer.request(toRenderer.delayed, { ...compile, attempt }),
    makeHostCall: askMinion,
  };
}

export function transformListTask(saltenv: string, snapshot: string | undefined): RenderTask<Value> {
  return {
    kind: 'transforms',
    minion: '',
    callsMaster: false,
    send: (renderer, attempt) => renderer.request(toRenderer.listTransforms, { attempt, snapshot, saltenv }),
    makeHostCall: ({ fun }) => Promise.reject(new BrineError(`there is no minion to answer ${fun}`)),
  };
}
