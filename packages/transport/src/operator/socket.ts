import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { BrineError, describeError, errorCode, makePrivateFolder, silentLogger, type Logger } from '@brine/core';
import type { Channel } from '../channel/channel';
import { channelOver } from '../channel/stream';

// The kernel cuts a longer path short without a word.
const LONGEST_SOCKET_PATH = 103;

export class MasterDownError extends BrineError {}

/** The socket sits in a private folder, so there is no moment at which another user could open it. */
function socketPath(sockDir: string): string {
  return path.join(sockDir, 'brine', 'master.sock');
}

/** Hands `use` a path to the socket that the kernel can take. On Linux, a descriptor of its folder makes any path short. */
function withShortPath<T>(file: string, use: (shortPath: string) => T): { used: T; release: () => void } {
  if (Buffer.byteLength(file) <= LONGEST_SOCKET_PATH) return { used: use(file), release: () => undefined };
  const folder = fs.openSync(path.dirname(file), 'r');
  return { used: use(`/proc/self/fd/${folder}/${path.basename(file)}`), release: () => fs.closeSync(folder) };
}

export async function connectToMaster(sockDir: string): Promise<Channel> {
  const file = socketPath(sockDir);
  try {
    const { used: socket, release } = withShortPath(file, (shortPath) => net.connect(shortPath));
    await once(socket, 'connect').finally(release);
    return channelOver(socket, silentLogger);
  } catch (error) {
    const code = errorCode(error);
    if (code === 'ENOENT' || code === 'ECONNREFUSED' || code === 'ECONNRESET') {
      throw new MasterDownError(`the master is not running: nothing listens on ${file}`);
    }
    const cause = code === 'EACCES' ? "only the master's own user may" : describeError(error);
    throw new BrineError(`cannot open the master's socket ${file}: ${cause}`);
  }
}

export async function listenForOperators(
  sockDir: string,
  log: Logger,
  welcome: (channel: Channel) => void,
): Promise<{ close(): void }> {
  const file = socketPath(sockDir);
  fs.chmodSync(makePrivateFolder(path.dirname(file)), 0o700);
  if (await isMasterRunning(sockDir)) throw new BrineError(`another master is already running: it listens on ${file}`);
  fs.rmSync(file, { force: true });

  const channels = new Set<Channel>();
  const server = net.createServer((socket) => {
    const channel = channelOver(socket.unref(), log, { gathers: true });
    channels.add(channel);
    void channel.closed.then(() => channels.delete(channel));
    welcome(channel);
  });
  const { release } = withShortPath(file, (shortPath) => server.listen(shortPath));
  await once(server, 'listening').catch((error: unknown) => {
    throw new BrineError(`cannot listen on ${file}: ${describeError(error)}`);
  });
  fs.chmodSync(file, 0o600);
  server.on('error', (error) => log.error(`cannot take an operator's connection: ${describeError(error)}`));
  return {
    close() {
      server.close(release);
      for (const channel of channels) channel.close('the master stopped');
    },
  };
}

export async function isMasterRunning(sockDir: string): Promise<boolean> {
  const master = await connectToMaster(sockDir).catch(() => undefined);
  master?.lose('it was only a probe');
  return master !== undefined;
}
