import fs from 'node:fs';
import { plain, ScratchHost } from '../host.fixture';
import { diskTable, linkTable, memoryTable, processorTimes, protocolTable } from './kernel-tables';

describe("the kernel's tables", () => {
  test('memory, with and without a unit', () => {
    expect(plain(memoryTable('MemTotal:   2048 kB\nHugePages_Total:  0\n'))).toEqual({
      MemTotal: { value: '2048', unit: 'kB' },
      HugePages_Total: { value: '0' },
    });
  });

  test('processor times and interrupts', () => {
    expect(plain(processorTimes('cpu  1 2 3 4 5 6 7 8 0 0\nintr 9 4 5\nctxt 77'))).toEqual({
      cpu: { user: 1, nice: 2, system: 3, idle: 4, iowait: 5, irq: 6, softirq: 7, steal: 8 },
      intr: { total: 9, irqs: [4, 5] },
      ctxt: 77,
    });
  });

  test('a counter stays exact when it is too long for its column, and for a double', () => {
    const { eth0 } = plain(linkTable(`Inter-|\n face |\n  eth0:18446744073709551615 2 3 4 5 6 7 8 9 0 0 0 0 0 0 16`));
    expect(eth0).toMatchObject({ iface: 'eth0', rx_bytes: 2n ** 64n - 1n, tx_bytes: 9, tx_compressed: 16 });
  });

  test('disks and protocols', () => {
    const { sda } = plain(diskTable('   8   0 sda 1 2 3 4 5 6 7 8 9 10 11 12'));
    expect(sda).toMatchObject({ major: 8, device: 'sda', reads_issued: 1, weighted_ms_spent_in_io: 11 });
    expect(plain(protocolTable('Tcp: A B\nTcp: 1 2\nIp: C\nIp: 3'))).toEqual({ Tcp: { A: 1, B: 2 }, Ip: { C: 3 } });
  });
});

describe('this host', () => {
  let host;
  beforeEach(() => (host = new ScratchHost()));
  afterEach(() => host.remove());
  const valueOf = async (...call) => (await host.call(...call)).value;

  test('df and statfs agree on the size of the root', async () => {
    const { blocks, bsize } = fs.statfsSync('/');
    expect((await valueOf('disk.usage'))['/']['1K-blocks']).toBe(String((blocks * bsize) / 1024));
    expect((await valueOf('status.diskusage', '/'))['/'].total).toBe(blocks * bsize);
    expect(await valueOf('disk.percent', '/')).toMatch(/^\d+%$/);
    expect(await valueOf('disk.percent', '/no/such')).toEqual({});
  });

  test('no argument reaches a program as an option', async () => {
    await expect(host.call('disk.usage', 'x')).rejects.toThrow('the flags must be');
    await expect(host.call('disk.blkid', '-g')).rejects.toThrow('must be an absolute path');
  });

  test('processes', async () => {
    expect((await valueOf('status.procs'))[process.pid].cmd).toContain('node');
    const pids = (await valueOf('status.pid', '.')).split('\n').map(Number);
    expect([pids.includes(process.ppid), pids.includes(process.pid)]).toEqual([true, false]);
  });
});
