import assert from 'node:assert/strict';
import { occurrences } from '../bench/measure';
import { Hold } from '../e2e/hold';
import type { Fleet } from '../support/fleet';
import { waitFor } from '../support/wait';

const RETURN_BYTES = 4_000_000;

export interface StalledClients {
  /** Lets them read again, and checks that `salt` misses nothing and that the listener learns of its gap. */
  wake(): Promise<void>;
  kill(): void;
}

/** Freezes a listener to every event, and a `salt` to which each of two minions is about to return megabytes. */
export async function stallClients(fleet: Fleet): Promise<StalledClients> {
  const listener = fleet.start('salt-run', 'master', ['state.event']);
  await waitFor('the listener', async () => (await fleet.salt('*', 'test.ping')).code === 0 && listener.stdout !== '');
  const hold = new Hold(fleet, 'stalled');
  const salt = fleet.start('salt', 'master', [
    '*',
    'cmd.run',
    `${hold.command}; yes | head -c ${RETURN_BYTES} | tr '\\n' y`,
  ]);
  await hold.reached();
  for (const client of [listener, salt]) client.signal('SIGSTOP');
  hold.release();
  return {
    async wake() {
      for (const { isRunning, stderr } of [listener, salt]) assert(isRunning, `a frozen client has ended: ${stderr}`);
      for (const client of [listener, salt]) client.signal('SIGCONT');
      const { stdout, stderr } = await salt.finished;
      assert.equal(occurrences(stdout, 'y'), 2 * RETURN_BYTES, `salt printed: ${stdout.slice(0, 500)}${stderr}`);
      await waitFor('the listener to be told', () =>
        listener.stderr.includes('events came faster than they were read'),
      );
    },
    kill() {
      for (const client of [listener, salt]) client.signal('SIGKILL');
    },
  };
}
