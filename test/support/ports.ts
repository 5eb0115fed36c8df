import { randomInt } from 'node:crypto';
import net from 'node:net';

// Below the range from which the kernel picks for outgoing connections, so that none takes a port before its daemon does.
const [FIRST_PORT, LAST_PORT] = [15_000, 32_000];

/** A loopback port that nothing listens on. */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = randomInt(FIRST_PORT, LAST_PORT);
    const isFree = await new Promise<boolean>((resolve) => {
      const server = net.createServer().once('error', () => resolve(false));
      server.listen(port, '127.0.0.1', () => server.close(() => resolve(true)));
    });
    if (isFree) return port;
  }
}

/** The two ports of a master. */
export async function freePortPair(): Promise<[number, number]> {
  const pair: [number, number] = [await freePort(), await freePort()];
  return pair[0] === pair[1] ? freePortPair() : pair;
}
