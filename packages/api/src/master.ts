import { BrineError, type Value } from '@brine/core';
import {
  ConnectionLostError,
  connectToMaster,
  fromApi,
  MasterDownError,
  OversizedMessageError,
} from '@brine/transport';
import type { Channel, Identity, Refusal } from '@brine/transport';
import { HttpFault, loginFailed } from './http/fault';

const RETRY_SOON = { headers: { 'Retry-After': '1' } };

/** Each request has a connection of its own. So none outlives a master, and none serves two users. */
export class Master {
  constructor(private readonly sockDir: string) {}

  /** Works with all the rights of the master's own user. */
  async asItself<T>(work: (channel: Channel) => Promise<T>): Promise<T> {
    const channel = await connectToMaster(this.sockDir).catch((error: unknown) => {
      throw error instanceof MasterDownError ? new HttpFault(503, 'the master is not running', RETRY_SOON) : error;
    });
    try {
      return await work(channel);
    } catch (error) {
      if (error instanceof OversizedMessageError) throw new HttpFault(413, error.message);
      if (error instanceof ConnectionLostError)
        throw new HttpFault(503, `lost the master: ${error.message}`, RETRY_SOON);
      throw error instanceof BrineError ? new HttpFault(502, `the master could not answer: ${error.message}`) : error;
    } finally {
      channel.lose('the request has ended');
    }
  }

  /** The user's access list, as the master now has it. */
  rightsOf(identity: Identity): Promise<Value[]> {
    return this.asItself((channel) => channel.request(fromApi.actAs, identity));
  }

  /** Works within a user's access list, which the master enforces. Whoever has none is not logged in, token or not. */
  as<T>(identity: Identity, work: (channel: Channel) => Promise<T>): Promise<T> {
    return this.asItself(async (channel) => {
      if ((await channel.request(fromApi.actAs, identity)).length === 0) throw loginFailed();
      return work(channel);
    });
  }
}

export function faultOf({ cause, reason }: Refusal): HttpFault {
  if (cause === 'unavailable') return new HttpFault(503, reason, RETRY_SOON);
  return new HttpFault(cause === 'forbidden' ? 403 : 400, reason);
}
