import fs from 'node:fs';
import path from 'node:path';
import { Fleet } from '../support/fleet';
import { builtCommands, Program } from '../support/programs';
import { reasonAgainstScratchRoot } from '../support/scratch-root';
import { waitFor } from '../support/wait';
import { expectRefusal } from './expectations';
import { Hold } from './hold';
import { jidIn, jobOnce } from './job-records';

const reason = reasonAgainstScratchRoot();

(reason ? describe.skip : describe)(
  `a master whose store and log are on a full disk${reason ? ` (${reason})` : ''}`,
  () => {
    let fleet, holder, master, confirmed;

    // The disk is a small tmpfs, in a mount namespace that only the master enters.
    beforeAll(async () => {
      fleet = await Fleet.create();
      const disk = fleet.path('disk');
      fs.mkdirSync(disk);
      fleet.write({ 'master/master.d/disk.conf': 'cachedir: /../disk/cache\nlog_file: /../disk/log' });
      const mount = ['sh', '-ec', 'mount -t tmpfs -o size=4m tmpfs "$0"; echo ready; exec sleep 3600', disk];
      holder = new Program('setpriv', ['--pdeathsig=KILL', 'unshare', '--mount', ...mount]);
      await waitFor('the disk', () => holder.stdout.includes('ready'));
      await startMaster();
      await fleet.startMinions({ web1: { recon_default: 100, recon_max: 200 } });
      confirmed = jidIn(await fleet.salt('--show-jid', 'web1', 'test.echo', 'confirmed'));
    });
    afterAll(async () => {
      await Promise.all([master.stop(), holder.stop()]);
      await fleet.remove();
    });

    async function startMaster() {
      const command = [path.join(builtCommands, 'salt-master'), '-c', fleet.path('master'), '-l', 'info'];
      master = new Program('nsenter', [`--mount=/proc/${holder.pid}/ns/mnt`, ...command, '--log-file-level=info']);
      await waitFor('the master', () => master.stderr.includes('listening for minions') || !master.isRunning);
      if (!master.isRunning) throw new Error((await master.finished).stderr);
    }

    const filler = () => `/proc/${holder.pid}/root${fleet.path('disk/filler')}`;
    const fillDisk = () => expect(() => fs.appendFileSync(filler(), Buffer.alloc(8e6))).toThrow('ENOSPC');

    async function expectJobsRefused() {
      const refused = await fleet.salt('web1', 'cmd.run', `touch ${fleet.path('ran')}`);
      expectRefusal(refused, 1, 'the job was refused, and runs nowhere');
      expect(refused.stderr).toContain('database or disk is full');
      expect(await fleet.json('salt-run', 'jobs.lookup_jid', confirmed)).toEqual({ web1: 'confirmed' });
    }

    async function expectRecovery() {
      fs.rmSync(filler());
      await fleet.waitForMinion('web1');
      expect([fleet.read('ran'), master.isRunning]).toEqual([undefined, true]);
    }

    test('refuses new jobs, shows the return of a running one, and stores it when there is room', async () => {
      const hold = new Hold(fleet, 'running');
      const salt = fleet.salt('--show-jid', 'web1', 'cmd.run', hold.command);
      await hold.reached();
      fillDisk();
      await expectJobsRefused();
      hold.release();
      expect(await salt).toMatchObject({ code: 0, stdout: expect.stringContaining('released') });
      await fleet.waitForLog('web1', 'the master has not stored the return');
      await expectRecovery();
      expect((await jobOnce(fleet, jidIn(await salt), 'web1', 'returned')).Result.web1.return).toBe('released');
    });

    test.each(['SIGKILL', 'SIGTERM'])('starts on it after %s, and lets its minions join', async (signal) => {
      await master.stop(signal);
      fillDisk();
      await startMaster();
      await waitFor('the minion', () => master.stderr.includes('web1 has connected'));
      await expectJobsRefused();
      await expectRecovery();
    });
  },
);
