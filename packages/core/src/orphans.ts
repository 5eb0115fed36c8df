import { spawn, type ChildProcess } from 'node:child_process';

/** A process that spins never sees its pipe close. This shell does, when its parent dies in any way, and kills it. */
export function killWhenOrphaned(child: ChildProcess, { withGroup = false } = {}): void {
  const guard = spawn('/bin/sh', ['-c', 'read _; kill -9 "$0"', `${withGroup ? '-' : ''}${String(child.pid)}`], {
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  guard.on('error', () => undefined);
  child.on('exit', () => guard.kill('SIGKILL'));
}
