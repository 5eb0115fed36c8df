import { randomUUID } from 'node:crypto';
import { dict, silentLogger, type KeyState, type Value } from '@brine/core';
import {
  answer,
  dialMaster,
  fromMaster,
  fromMinion,
  KeyFiles,
  KeyPair,
  openLine,
  routes,
  type Channel,
  type Route,
} from '@brine/transport';
import type { Fleet } from './fleet';

/** Strangers and minions that a test plays against its own master, in the real protocol. */
export class PlayedMinions {
  readonly #channels: Channel[] = [];

  constructor(private readonly fleet: Fleet) {}

  /** A connection that has said nothing yet. */
  stranger(): Channel {
    const { channel } = openLine(randomUUID(), this.#link());
    this.#channels.push(channel);
    return channel;
  }

  /** A connection that has proved its key. */
  async dial(id: string, keys = new KeyPair()): Promise<{ channel: Channel; keyState: KeyState }> {
    const dialled = await dialMaster({
      ...this.#link(),
      id,
      keys,
      role: 'daemon',
      signal: new AbortController().signal,
    });
    this.#channels.push(dialled.channel);
    return dialled;
  }

  /** A daemon that is ready for jobs, and deals with the master's messages as `served` says. */
  async join(id: string, ...served: Route<Channel>[]): Promise<Channel> {
    const { channel } = await this.dial(id);
    channel.serve(
      routes(
        answer(fromMaster.secrets, () => null),
        ...served,
      ),
      channel,
    );
    await announce(channel);
    await channel.request(fromMinion.report, { jids: [] });
    return channel;
  }

  hangUp(): void {
    for (const channel of this.#channels.splice(0)) channel.lose('the test has ended');
  }

  #link() {
    const masterKey = new KeyFiles(this.fleet.path('master/etc/salt/pki/master')).own('master').publicKey;
    return { address: { host: '127.0.0.1', port: this.fleet.returnPort }, masterKey, log: silentLogger };
  }
}

/** Gives the pillar. `claims` stand as both grains and settings. */
export function announce(channel: Channel, claims: Record<string, Value> = {}): Promise<Value> {
  return channel.request(fromMinion.announce, { grains: dict(claims), opts: dict(claims) });
}
