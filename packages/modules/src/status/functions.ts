import { statfs } from 'node:fs/promises';
import { cpus, loadavg, uptime } from 'node:os';
import {
  BrineError,
  compileGlob,
  describeError,
  dict,
  float,
  int,
  Pattern,
  type Awaitable,
  type Dict,
  type Value,
} from '@brine/core';
import { defineQuery, required, rest, text, type HostFunction } from '@brine/functions';
import { query, readSystemFile, which } from '../host/query';
import { rowsOf } from '../host/rows';
import { diskTable, linkTable, memoryTable, processorTable, processorTimes } from './kernel-tables';
import { protocolTable, virtualMemoryTable } from './kernel-tables';

const TABLES = [
  { name: 'cpuinfo', path: '/proc/cpuinfo', read: processorTable, holds: 'the model and flags of the processors' },
  { name: 'cpustats', path: '/proc/stat', read: processorTimes, holds: "the processors' times and interrupts" },
  { name: 'diskstats', path: '/proc/diskstats', read: diskTable, holds: 'the counters of each block device' },
  { name: 'meminfo', path: '/proc/meminfo', read: memoryTable, holds: 'the use of memory' },
  { name: 'netdev', path: '/proc/net/dev', read: linkTable, holds: 'the counters of each network interface' },
  { name: 'netstats', path: '/proc/net/netstat', read: protocolTable, holds: 'the counters of each protocol' },
  { name: 'vmstats', path: '/proc/vmstat', read: virtualMemoryTable, holds: 'the counters of virtual memory' },
];

function kernelFile(path: string): string {
  const contents = readSystemFile(path);
  if (contents === undefined) throw new BrineError(`this host has no ${path} to read`);
  return contents;
}

function loadAverages(): Dict {
  const [one = 0, five = 0, fifteen = 0] = loadavg();
  return dict({ '1-min': float(one), '5-min': float(five), '15-min': float(fifteen) });
}

async function describeUptime(): Promise<Dict> {
  const seconds = Math.floor(uptime());
  const since = new Date(Date.now() - seconds * 1000);
  return dict({
    seconds,
    since_iso: since.toISOString().replace('Z', '000'),
    since_t: Math.floor(since.getTime() / 1000),
    days: Math.floor(seconds / 86_400),
    time: `${Math.floor(seconds / 3600) % 24}:${Math.floor(seconds / 60) % 60}`,
    users: which('who') && rowsOf((await query('who', ['-s'])).stdout).length,
  });
}

async function spaceOn(wanted: readonly string[]): Promise<Dict> {
  const paths = wanted.filter((each) => each.startsWith('/'));
  const types = (wanted.length > 0 ? wanted : ['*']).filter((each) => !paths.includes(each)).map(compileGlob);
  const mounts = (types.length > 0 ? rowsOf(kernelFile('/proc/mounts')) : [])
    .filter(([, , type = '']) => types.some((matches) => matches(type)))
    .map(([, point = '']) =>
      point.replace(/\\(\d{3})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8))),
    );
  const usage = dict();
  for (const path of [...paths, ...mounts]) {
    try {
      const { bavail, blocks, bsize } = await statfs(path, { bigint: true });
      usage.set(path, dict({ available: int(bavail * bsize), total: int(blocks * bsize) }));
    } catch (cause) {
      if (paths.includes(path)) throw new BrineError(describeError(cause), { cause });
    }
  }
  return usage;
}

async function logins(): Promise<Dict[]> {
  return rowsOf((await query('w', ['-fh'])).stdout).map(([user, tty, login, idle, jcpu, pcpu, ...what]) =>
    dict({ idle, jcpu, login, pcpu, tty, user, what: what.join(' ') }),
  );
}

const PS_ARGUMENTS = ['-e', '-ww', '-o', 'pid=', '-o', 'user=', '-o', 'args='];

/** Every process but the `ps` that lists them. */
async function processes(): Promise<{ pid: string; user: string; cmd: string }[]> {
  const rows = rowsOf((await query('ps', PS_ARGUMENTS)).stdout);
  const all = rows.map(([pid, user = '', ...words]) => ({ pid, user, cmd: words.join(' ') }));
  return all.filter(({ cmd }) => !cmd.endsWith(PS_ARGUMENTS.join(' ')));
}

const defineReport = (name: string, summary: string, run: () => Awaitable<Value>): HostFunction =>
  defineQuery({ name: `status.${name}`, summary, parameters: {}, run });

export const statusFunctions: readonly HostFunction[] = [
  ...TABLES.map(({ name, path, read, holds }) =>
    defineReport(name, `Returns ${holds}, from ${path}.`, () => read(kernelFile(path))),
  ),
  defineReport('loadavg', 'Returns the load averages.', loadAverages),
  defineReport('uptime', 'Returns how long the host has been up, and how many users are logged in.', describeUptime),
  defineReport('nproc', 'Returns the number of processors.', () => cpus().length),
  defineReport('version', "Returns the kernel's description of itself.", () => kernelFile('/proc/version')),
  defineReport('w', 'Lists who is logged in.', logins),
  defineReport('procs', 'Returns the user and command of each process, by its id.', async () => {
    return new Map((await processes()).map(({ pid, user, cmd }) => [pid, dict({ user, cmd })]));
  }),
  defineReport('all_status', 'Returns most of the other reports at once.', async () => {
    const others = { diskusage: await spaceOn([]), loadavg: loadAverages(), uptime: await describeUptime() };
    const tables = TABLES.map(({ name, path, read }) => [name, read(readSystemFile(path) ?? '')] as const);
    return new Map([...tables, ...dict({ ...others, w: which('w') ? await logins() : [] })]);
  }),
  defineQuery({
    name: 'status.diskusage',
    summary: 'Returns the available and total bytes of file systems.',
    parameters: { args: rest(text, 'Paths, or globs for the types of file system. The default is all.') },
    run: ({ args }) => spaceOn(args),
  }),
  defineQuery({
    name: 'status.pid',
    summary: "Returns the ids of the processes that match, one a line. The minion's own is left out.",
    parameters: { sig: required(text, 'A regex for the user and command.') },
    async run({ sig }) {
      const pattern = new Pattern(sig);
      const matching = (await processes()).filter(({ user, cmd }) => pattern.search(`${user} ${cmd}`));
      return matching.flatMap(({ pid }) => (pid === String(process.pid) ? [] : pid)).join('\n');
    },
  }),
];
