import { spawn } from 'node:child_process';
import net from 'node:net';
import { Duplex } from 'node:stream';
import { silentLogger } from '@brine/core';
import { channelOver, type Channel, type Routes } from '@brine/transport';

const PIPE = 3;
/** Collecting garbage seldom leaves more of the machine to what is being measured. */
const ROOMY_HEAP = '--max-semi-space-size=64';

export interface ToolProcess {
  readonly channel: Channel;
  readonly pid: number | undefined;
  stop(): Promise<unknown>;
}

/** Runs a TypeScript file of the checkout, which calls `serveParent`, as a child process. */
export function startToolProcess(file: string): ToolProcess {
  const child = spawn(process.execPath, [ROOMY_HEAP, 'deploy/build/run.mjs', file], {
    stdio: ['ignore', 'inherit', 'inherit', 'pipe'],
  });
  const pipe = child.stdio[PIPE];
  if (!(pipe instanceof Duplex)) throw new Error(`cannot start ${file}`);
  const ended = new Promise((resolve) => child.once('close', resolve));
  const stop = () => {
    child.kill('SIGKILL');
    return ended;
  };
  return { channel: channelOver(pipe, silentLogger), pid: child.pid, stop };
}

/** Answers the process that started this one, and ends with it. */
export function serveParent(served: Routes<null>): void {
  const channel = channelOver(new net.Socket({ fd: PIPE }), silentLogger);
  channel.serve(served, null);
  // An orderly exit would wait for ZeroMQ's sockets.
  void channel.closed.then(() => process.kill(process.pid, 'SIGKILL'));
}
