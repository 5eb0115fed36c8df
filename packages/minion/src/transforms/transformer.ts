import type { Duplex } from 'node:stream';
import { runStage, withSlowGrains, type ScriptHost } from '@brine/compiler';
import { dict, silentLogger, SLOW_GRAINS, type FunctionCaller, type GrainLookUp } from '@brine/core';
import { answer, channelOver, routes } from '@brine/transport';
import { fromTransformer, toTransformer } from './messages';
import { packDraft, unpackDraft } from './packed-draft';

/** The life of a transform process: it applies the stages that its minion sends over `stream`, until that closes. */
export async function serveTransforms(stream: Duplex): Promise<void> {
  const channel = channelOver(stream, silentLogger);
  // The minion knows which functions there are, and refuses the others.
  const functions: FunctionCaller = {
    has: () => true,
    names: () => [],
    call: (call) => channel.request(fromTransformer.call, call),
  };
  const inNameOf: ScriptHost['inNameOf'] = (transform, work) => {
    channel.notify(fromTransformer.running, transform);
    return work().finally(() => channel.notify(fromTransformer.running, null));
  };
  const lookUp: GrainLookUp = (names) => channel.request(fromTransformer.lookUp, [...names]);
  const apply = answer(toTransformer.apply, async ({ timeoutSeconds, grains, slowGrains, ...packed }) => {
    const order = { ...packed, draft: unpackDraft(packed.draft) };
    const facts = { id: '', grains, opts: dict({ [SLOW_GRAINS]: [...slowGrains] }), lookUp };
    const { draft, others } = await withSlowGrains(facts, (guard) =>
      runStage({ ...order, grains: guard.watch(guard.facts.grains), slowGrains: guard.slow }, guard.host(functions), {
        timeoutSeconds,
        inNameOf,
      }),
    );
    return { draft: packDraft(draft), others: [...others] };
  });
  channel.serve(routes(apply), null);
  await channel.closed;
}
