import fc from 'fast-check';
import { ScratchHost } from '../host.fixture';
import { formatEntry, parseEntry } from './fstab';

test('any device and mount point stay one line, and are read back', () => {
  const name = fc.string({ unit: fc.constantFrom(...'a# \t\n\r\\040é'), minLength: 1 });
  fc.assert(
    fc.property(name, name, (device, point) => {
      const entry = { device, name: `/${point}`, fstype: 'ext4', opts: ['ro', 'context="a,b"'], dump: 0, pass_num: 2 };
      expect(formatEntry(entry)).not.toMatch(/[\r\n]/);
      expect(parseEntry(formatEntry(entry))).toEqual(entry);
    }),
    { seed: 1 },
  );
});

test.each([
  ['another spelling is kept', 'UUID="1"  /data/ ext4 ro,nofail\r\n', 'UUID="1"  /data/ ext4 ro,nofail\r\n'],
  ['a disk that moves keeps its line', '# a\nUUID=1 /old ext4 ro\n# b\n', '# a\nNEW\n# b\n'],
  ['a mount point gets no second line', '/dev/sdb /data xfs ro\nUUID=2 /x xfs ro\n', 'NEW\nUUID=2 /x xfs ro\n'],
  ['a comment is no entry', ' #UUID=1 /data ext4 ro', ' #UUID=1 /data ext4 ro\nNEW\n'],
])('in fstab, %s', async (_, before, after) => {
  const host = new ScratchHost();
  try {
    host.write({ 'out/fstab': before });
    await host.call('mount.set_fstab', '/data', 'fstype=ext4', 'opts=nofail,ro', 'device=UUID=1', 'config=@OUT@/fstab');
    expect(host.read('out/fstab')).toBe(after.replace('NEW', 'UUID=1\t/data\text4\tnofail,ro\t0\t0'));
  } finally {
    host.remove();
  }
});
