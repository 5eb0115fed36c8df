import { describeAbsence, dict, isDict, mergeInto, saltCallsOf, stampNow, UNKNOWN_MINION } from '@brine/core';
import type { Dict, Ending, Value } from '@brine/core';
import { ConnectionLostError, fromUser, hear, routes, toOperator } from '@brine/transport';
import type { Channel, Identity, UserJobOrder, UserMasterCall } from '@brine/transport';
import { faultOf, type Master } from '../master';
import type { Order } from './order';

/** Makes a call as a user. Gives what it adds to the answer's `return`, in the shapes of Salt's clients. */
export function perform(order: Order, identity: Identity, master: Master): Promise<Value[]> {
  return master.as(identity, async (channel) => {
    if ('masterCall' in order) return [await callOnMaster(order.masterCall, order.isFullReturn, identity, channel)];
    const { jid, minions, endings } = await sendJob(order.job, channel);
    if (order.client === 'local_async') return [jid === undefined ? dict() : dict({ jid, minions })];
    const returns = endings.map(([minion, ending]) => [minion, returnOf(ending, order.isFullReturn, jid)] as const);
    return order.client === 'local_batch' ? returns.map((each) => new Map([each])) : [new Map(returns)];
  });
}

async function sendJob(job: UserJobOrder, channel: Channel) {
  const heard: { jid?: string; endings: [minion: string, ending: Ending][] } = { endings: [] };
  const notices = routes<null>(
    hear(toOperator.started, (jid) => (heard.jid = jid)),
    hear(toOperator.ended, ({ minion, ending }) => heard.endings.push([minion, ending])),
  );
  channel.serve(notices, null);
  const answer = await channel.request(fromUser.job, job).catch((error: unknown) => {
    if (!(error instanceof ConnectionLostError)) throw error;
    const aftermath =
      heard.jid === undefined ? 'The job may have started' : `Its returns are kept: see /jobs/${heard.jid}`;
    throw new ConnectionLostError(`${error.message}. ${aftermath}`);
  });
  if (answer.kind === 'refused') throw faultOf(answer);
  for (const id of answer.missing) heard.endings.push([id, UNKNOWN_MINION]);
  return { ...heard, minions: answer.minions };
}

/** As in Salt, False stands for a minion that did not return, and a message for an id that is no minion's. */
function returnOf(ending: Ending, isFull: boolean, jid: string | undefined): Value {
  const result = ending.outcome === 'returned' ? ending.result : undefined;
  if (!isFull) return result ? result.value : ending === UNKNOWN_MINION && describeAbsence(ending);
  const { value = describeAbsence(ending), retcode = 1, outputter } = result ?? {};
  return dict({ ret: value, retcode, jid, out: outputter, outcome: ending.outcome });
}

async function callOnMaster(
  order: UserMasterCall,
  isFull: boolean,
  { name }: Identity,
  channel: Channel,
): Promise<Value> {
  const pieces: Dict = new Map();
  channel.serve(routes(hear(toOperator.piece, (piece) => mergeInto(pieces, piece))), null);
  const answer = await channel.request(fromUser.masterCall, order);
  if (answer.kind === 'refused') throw faultOf(answer);
  const { jid = '', result } = answer;
  const tag = `salt/${order.kind === 'runner' ? 'run' : 'wheel'}/${jid}`;
  if (!result) return dict({ tag, jid });
  const value = isDict(result.value) ? mergeInto(pieces, result.value) : result.value;
  if (order.kind === 'runner' && !isFull) return value;
  const { args: fun_args } = saltCallsOf([order.call]);
  const fun = `${order.kind}.${order.call.fun}`;
  const data = dict({
    fun,
    jid,
    user: name,
    fun_args,
    return: value,
    success: result.retcode === 0,
    _stamp: stampNow(),
  });
  return order.kind === 'runner' ? dict({ tag: `${tag}/ret`, data }) : dict({ tag, data: data.set('tag', tag) });
}
