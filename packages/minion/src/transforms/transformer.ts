import type { Duplex } from 'node:stream';
import { runStage, type ScriptHost } from '@brine/compiler';
import { silentLogger, type Call } from '@brine/core';
import { answer, channelOver, routes } from '@brine/transport';
import { fromTransformer, toTransformer } from './messages';

/** The life of a transform process: it applies the stages that its minion sends over `stream`, until that closes. */
export async function serveTransforms(stream: Duplex): Promise<void> {
  const channel = channelOver(stream, silentLogger);
  const functions = { call: (call: Call) => channel.request(fromTransformer.call, call) };
  const inNameOf: ScriptHost['inNameOf'] = (transform, work) => {
    channel.notify(fromTransformer.running, transform);
    return work().finally(() => channel.notify(fromTransformer.running, null));
  };
  const apply = answer(toTransformer.apply, async ({ timeoutSeconds, ...order }) => {
    const { draft, others } = await runStage(order, functions, { timeoutSeconds, inNameOf });
    return { draft, others: [...others] };
  });
  channel.serve(routes(apply), null);
  await channel.closed;
}
