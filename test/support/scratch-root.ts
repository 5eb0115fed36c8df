import fs from 'node:fs';
import path from 'node:path';
import { builtCommands, Program, runProgram, type Finished } from './programs';
import { removeFolder, scratchFolder, writeFiles } from './scratch';
import { waitFor } from './wait';

/** Where the scratch root sees `shared`. */
export const SHARED = '/brine';

const SEARCH_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

// Arguments: an empty folder, the shared folder, and then the folders to show read-only at their own paths.
const SET_UP = `set -e
layers=$1 shared=$2 root=$1/root; shift 2
mount -t tmpfs tmpfs "$layers"
mkdir "$layers/upper" "$layers/work" "$root"
mount -t overlay overlay -o "lowerdir=/,upperdir=$layers/upper,workdir=$layers/work" "$root"
show() { mkdir -p "$root$3"; mount --bind -o "$1" "$2" "$root$3"; }
mount -t proc proc "$root/proc"
show ro "$root/proc/sys" /proc/sys
show rw /proc/sys/net /proc/sys/net
mount -t sysfs -o ro sysfs "$root/sys"
for folder in dev run tmp; do mount -t tmpfs -o mode=755 tmpfs "$root/$folder"; done
chmod 1777 "$root/tmp"
mkdir -m 1777 "$root/dev/shm" "$root/run/lock"
for device in null zero full random urandom tty; do touch "$root/dev/$device"; mount --bind "/dev/$device" "$root/dev/$device"; done
mkdir "$root/dev/pts"; mount -t devpts -o newinstance,ptmxmode=666 devpts "$root/dev/pts"
ln -s pts/ptmx "$root/dev/ptmx"; ln -s /proc/self/fd "$root/dev/fd"
ln -s fd/0 "$root/dev/stdin"; ln -s fd/1 "$root/dev/stdout"; ln -s fd/2 "$root/dev/stderr"
show rw "$shared" ${SHARED}
show ro "$layers/upper" /.written
for folder; do show ro "$folder" "$folder"; done
ip link set lo up
cd "$root"; mkdir .old; pivot_root . .old; umount -l /.old; rmdir /.old
echo ready
# As the first process, a shell also reaps what daemons leave behind.
while :; do sleep 3600 & wait; done`;

/** Why tests on a scratch root, with these programs, cannot run here. In CI that is a failure. */
export function reasonAgainstScratchRoot(...programs: string[]): string | undefined {
  const isMissing = (program: string) =>
    !SEARCH_PATH.split(':').some((folder) => fs.existsSync(path.resolve(folder, program)));
  const missing = ['unshare', 'nsenter', 'setpriv', 'ip', ...programs].filter(isMissing);
  const reason = process.getuid?.() === 0 ? missing.length > 0 && `needs ${missing.join(', ')}` : 'needs root';
  if (reason && process.env.CI === 'true') throw new Error(`in CI no test may be skipped, and this one ${reason}`);
  return reason || undefined;
}

/**
 * This machine's files under an overlay, with mounts, processes and a network of its own. Real programs can do there
 * what they do on a host, and the machine is left as it was. Of the kernel's settings, only `net.*` can be written.
 */
export class ScratchRoot {
  /** A folder that both sides see. It holds the minion's config, with `salt/` and `pillar/` as its roots. */
  readonly shared = scratchFolder();
  readonly #layers = scratchFolder();
  readonly #holder: Program;

  private constructor() {
    const roots = { file_roots: { base: [`${SHARED}/salt`] }, pillar_roots: { base: [`${SHARED}/pillar`] } };
    this.write({ minion: JSON.stringify({ id: 'web1', root_dir: `${SHARED}/own`, file_client: 'local', ...roots }) });
    const shown = [process.cwd(), path.dirname(builtCommands)];
    const namespaces = ['--mount', '--pid', '--net', '--uts', '--ipc', '--fork', '--kill-child'];
    const setUp = ['sh', '-c', SET_UP, 'sh', this.#layers, this.shared, ...shown];
    this.#holder = new Program('setpriv', ['--pdeathsig=KILL', 'unshare', ...namespaces, ...setUp], {
      env: { PATH: SEARCH_PATH },
    });
  }

  static async create(): Promise<ScratchRoot> {
    const root = new ScratchRoot();
    const holder = root.#holder;
    await waitFor('the scratch root', () => holder.stdout.includes('ready') || !holder.isRunning);
    if (holder.isRunning) return root;
    await root.remove();
    throw new Error(`cannot set up a scratch root:\n${holder.stderr}`);
  }

  /** Writes files under the shared folder. */
  write(files: Readonly<Record<string, string>>): void {
    writeFiles(this.shared, files);
  }

  /** Runs a program inside, with a plain environment and without the power to change the kernel or its clock. */
  run(...command: string[]): Promise<Finished> {
    const namespaces = `/proc/${String(this.#holder.pid)}/ns`;
    const enter = [`--pid=${namespaces}/pid_for_children`, `--mount=${namespaces}/mnt`];
    enter.push(...['net', 'uts', 'ipc'].map((kind) => `--${kind}=${namespaces}/${kind}`));
    const confine = ['setpriv', '--bounding-set=-sys_module,-sys_time,-sys_boot,-sys_rawio'];
    const environment = ['env', '-i', 'HOME=/root', `PATH=${SEARCH_PATH}:${path.dirname(process.execPath)}`];
    return runProgram('nsenter', [...enter, ...confine, ...environment, ...command]);
  }

  /** Runs a script that must succeed, and gives its output. */
  async sh(script: string): Promise<string> {
    const { code, stdout, stderr } = await this.run('sh', '-ec', script);
    if (code === 0) return stdout;
    throw new Error(`${script}\nexited with ${String(code)}:\n${stdout}${stderr}`);
  }

  /** The value that a masterless `salt-call` prints, whether or not the call succeeds. */
  async call(...args: string[]): Promise<unknown> {
    const { stdout, stderr } = await this.run(
      path.join(builtCommands, 'salt-call'),
      '-c',
      SHARED,
      '--out=json',
      ...args,
    );
    if (stdout === '') throw new Error(`salt-call ${args.join(' ')} printed only:\n${stderr}`);
    const printed: unknown = JSON.parse(stdout);
    return printed instanceof Object && 'local' in printed ? printed.local : printed;
  }

  /** Runs states written as `pkg.installed {name: app}`, by ID, and gives their fields by ID. Those of a list are s0, s1... */
  async states(
    states: readonly string[] | Record<string, string>,
    ...args: string[]
  ): Promise<Record<string, unknown>> {
    const declare = ([id, state]: [string, string]): string =>
      `${Array.isArray(states) ? 's' : ''}${id}: {${state.replace(/^(\S+)(.*)$/s, '$1: [$2]')}}\n`;
    this.write({ 'salt/states.sls': `#!yaml\n${Object.entries(states).map(declare).join('')}` });
    const results = await this.call('state.apply', 'states', ...args);
    if (!(results instanceof Object) || Array.isArray(results)) throw new Error(`no state ran: ${String(results)}`);
    return Object.fromEntries(Object.entries(results).map(([key, fields]) => [key.split('_|-')[1] ?? key, fields]));
  }

  /** As `states`, with the fields in the order of the run. */
  async apply(...states: string[]): Promise<unknown[]> {
    return Object.values(await this.states(states));
  }

  async predict(...states: string[]): Promise<unknown[]> {
    return Object.values(await this.states(states, 'test=True'));
  }

  /** Every file that has been written inside, and the mounts. The change time shows even a write of the same bytes. */
  async snapshot(): Promise<string[]> {
    // All the marks of deleted files are one device node, whose change time moves with any deletion.
    const listing = await this.sh(
      "find /.written ! -type d,c -printf '/%P %m %U %G %s %C@\\n' -o -printf '/%P %m %U %G\\n'; cat /proc/mounts",
    );
    return listing.split('\n').sort();
  }

  async remove(): Promise<void> {
    await this.#holder.stop('SIGKILL');
    removeFolder(this.shared);
    removeFolder(this.#layers);
  }
}
