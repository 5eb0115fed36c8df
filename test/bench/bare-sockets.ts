import { struct } from '@brine/core';
import { request } from '@brine/transport';
import { curveKeyPair, Router } from 'zeromq';
import * as z from 'zod/mini';
import { freePort } from '../support/ports';
import { startToolProcess } from '../support/tool-process';
import { secondsOf } from './usage';

const DEALERS_A_PROCESS = 1250;

export const dial = request('dial', [struct({ port: z.int(), serverKey: z.string(), count: z.int() })], [z.null()]);

export interface BareTimes {
  readonly connect: number;
  readonly ping: number;
  readonly bulk: number;
}

/** The seconds that one ROUTER under CURVE takes to meet so many DEALERs, and to have all echo a word, then `bulkBytes`. */
export async function timeBareSockets(count: number, bulkBytes: number): Promise<BareTimes> {
  const [{ publicKey, secretKey }, port] = [curveKeyPair(), await freePort()];
  const router = new Router({ curveServer: true, curveSecretKey: secretKey, backlog: 4096, linger: 0 });
  const children = Array.from({ length: Math.ceil(count / DEALERS_A_PROCESS) }, () =>
    startToolProcess('test/bench/bare-dealers.ts'),
  );
  const dialFromEach = (each: number) =>
    Promise.all(children.map(({ channel }) => channel.request(dial, { port, serverKey: publicKey, count: each })));
  const peers: Buffer[] = [];
  const echoOf = (message: Buffer) => async () => {
    for (const peer of peers) await router.send([peer, message]);
    for (let heard = 0; heard < count; heard++) {
      if (!(await router.receive())[1]?.equals(message)) throw new Error('a bare socket gave a wrong echo');
    }
  };
  try {
    await router.bind(`tcp://127.0.0.1:${port}`);
    await dialFromEach(0);
    const connect = await secondsOf(async () => {
      await dialFromEach(count / children.length);
      while (peers.length < count) peers.push(...(await router.receive()).slice(0, 1));
    });
    const ping = await secondsOf(echoOf(Buffer.from('ping')));
    return { connect, ping, bulk: await secondsOf(echoOf(Buffer.alloc(bulkBytes, 'x'))) };
  } finally {
    router.close();
    await Promise.all(children.map((child) => child.stop()));
  }
}
