import { BrineError, describeError, type Call, type Value } from '@brine/core';
import { UnknownFunctionError } from '@brine/functions';
import { StoreAwayError } from '@brine/store';
import { answer, fromUser, routes } from '@brine/transport';
import type { Channel, Identity, Refusal, UserJobOrder, UserMasterCall } from '@brine/transport';
import { relayEvents } from '../event-relay';
import { JobFeed } from '../jobs/job-feed';
import { withNamedWords } from '../launch/calls';
import { Launcher } from '../launch/launcher';
import { reportMetrics } from '../metrics/report';
import { sendPieces } from '../operator-routes';
import type { MasterParts } from '../runners/context';
import { eventAsSeen } from './event-sight';
import { ForbiddenError } from './forbidden';
import { assertMayCall, assertMayRun, assertMayTarget } from './judge';
import { Permit } from './permit';
import { viewOf } from './view';

const READ_METRICS = { fun: 'read', args: [], kwargs: new Map() };

/** Makes a connection a user's for the rest of its life. Gives their access list. */
export function serveUser(parts: MasterParts, identity: Identity, client: Channel): Value[] {
  const { settings, roster, events, log } = parts;
  const permit = new Permit(identity, settings, roster);
  const launcher = new Launcher(parts, {
    permit,
    view: viewOf(parts, permit),
    assertMayTarget: (target) => assertMayTarget(permit, target, parts),
    assertMayCall: (kind, call, acts) => assertMayCall(permit, kind, call, acts),
    assertMayRun: (calls, minions) => assertMayRun(permit, calls, minions, parts),
  });
  const refused = (error: unknown): Refusal => {
    if (!(error instanceof BrineError)) throw error;
    const [cause, reason] = [causeOf(error), describeError(error)];
    if (cause === 'forbidden')
      log.warn(`refused a call through the login ${identity.eauth}: ${JSON.stringify(reason)}`);
    return { kind: 'refused', cause, reason };
  };
  const served = routes<null>(
    answer(fromUser.job, (order) => sendJob(launcher, order, identity.name, client).catch(refused)),
    answer(fromUser.masterCall, (order) => callOnMaster(launcher, order, identity.name, client).catch(refused)),
    answer(fromUser.listen, (tagGlob) => {
      void relayEvents(events, tagGlob, client, log, (read, subject) => eventAsSeen(permit, read, subject));
      return null;
    }),
    answer(fromUser.metrics, () => measure(parts, permit).catch(refused)),
  );
  client.serve(served, null);
  return permit.written;
}

function causeOf(error: BrineError): Refusal['cause'] {
  if (error instanceof ForbiddenError) return 'forbidden';
  return [error, error.cause].some((each) => each instanceof StoreAwayError) ? 'unavailable' : 'malformed';
}

async function measure(parts: MasterParts, permit: Permit) {
  if (!permit.viewsAll && !permit.mayCallOnMaster('metrics', READ_METRICS)) permit.refuse('read the metrics');
  return { kind: 'measured' as const, metrics: await reportMetrics(parts) };
}

async function sendJob(launcher: Launcher, { target, follow, ...order }: UserJobOrder, user: string, client: Channel) {
  const calls = order.calls.map(readNamedWords);
  await launcher.parts.cluster.catchUp();
  const audience = launcher.audienceOf(target);
  const { minions, missing } = audience;
  if (minions.length === 0) await launcher.user?.assertMayRun(calls, []);
  else {
    const feed = new JobFeed(client, launcher.parts.store, follow, minions.length);
    await launcher.dispatch(audience, { ...order, calls, user }, feed);
    await client.whileOpen(feed.finished);
  }
  return { kind: 'sent' as const, minions: [...minions], missing: [...missing] };
}

/** As in Salt, `kwarg` outranks a word, so no text that is pasted into `arg` can turn a dry run into a real one. */
function readNamedWords(call: Call): Call {
  const { fun, args, kwargs } = withNamedWords(call, () => true);
  return { fun, args, kwargs: new Map([...kwargs, ...call.kwargs]) };
}

async function callOnMaster(launcher: Launcher, { kind, call, waits }: UserMasterCall, user: string, client: Channel) {
  if (kind === 'runner') launcher.assertRunner(call.fun);
  if (waits) {
    const gather = (pieces: Parameters<typeof sendPieces>[0]) => sendPieces(pieces, client);
    let failure: unknown;
    const failed = (error: unknown): void => void (failure = error);
    const { jid, ...result } = await launcher[kind](call, { user }, { operator: 'waits', gather, failed });
    // A script that looks only at the status must not take a refusal for an answer.
    if ([ForbiddenError, StoreAwayError, UnknownFunctionError].some((type) => failure instanceof type)) throw failure;
    return { kind: 'called' as const, jid, result };
  }
  return { kind: 'called' as const, jid: await launcher.startRunner(call, { user }) };
}
