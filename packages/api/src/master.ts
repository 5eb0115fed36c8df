import { BrineError, type Value } from '@brine/core';
import {
  ConnectionLostError,
  connectToMaster,
  fromApi,
  MasterDownError,
  OversizedMessageError,
} from '@brine/transport';
import type { Channel, Identity, Refusal } from '@brine/transport';
import { HttpFault } from './http/fault';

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

  /** Works within a user's access list, which the master enforces and `work` is given. */
  as<T>(identity: Identity, work: (channel: Channel, rights: Value[]) => Promise<T>): Promise<T> {
    return this.asItself(async (channel) => work(channel, await channel.request(fromApi.actAs, identity)));
  }
}

export function faultOf({ isForbidden, reason }: Refusal): HttpFault {
  return new HttpFault(isForbidden ? 403 : 400, reason);
}
