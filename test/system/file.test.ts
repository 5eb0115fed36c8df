import { ScratchRoot } from '../support/scratch-root';
import { describeOnRoot } from './stage';

describeOnRoot('files on a scratch root', ['chattr', 'lsattr', 'python3'], () => {
  let root;
  beforeAll(async () => (root = await ScratchRoot.create()));
  afterAll(() => root?.remove());

  const apply = async (...args) => Object.values(await root.call('state.single', ...args))[0];

  test('a file that is a mount point is edited in place', async () => {
    await root.sh('echo a > /tmp/outer; chmod 640 /tmp/outer; touch /srv/f; mount --bind /tmp/outer /srv/f');
    expect(await apply('file.append', '/srv/f', 'text=b')).toMatchObject({ result: true });
    expect(await root.sh('cat /tmp/outer; stat -c %a /srv/f; find /srv -name ".brine*"')).toBe('a\nb\n640\n');
  });

  test('an edit keeps the ACL and the extended attributes', async () => {
    // The owner and user 7 may write, and the group may only read.
    const acl = '02000000 01000600ffffffff 0200060007000000 04000400ffffffff 10000600ffffffff 20000000ffffffff';
    const python = (code) => root.sh(`python3 -c "import os; f = '/run/f'; ${code}"`);
    await root.sh('echo a > /run/f');
    await python(
      `os.setxattr(f, 'system.posix_acl_access', bytes.fromhex('${acl}')); os.setxattr(f, 'trusted.k', b'v')`,
    );
    await apply('file.append', '/run/f', 'text=b');
    const seen = await python(
      "print(open(f).read(), os.getxattr(f, 'system.posix_acl_access').hex(), os.getxattr(f, 'trusted.k'))",
    );
    expect(seen).toBe(`a\nb\n ${acl.replaceAll(' ', '')} b'v'\n`);
  });

  test('a folder moves to another file system with its owners, modes and times', async () => {
    await root.sh('mkdir /tmp/d; cd /tmp/d; touch -d @5 f; ln -s f l; chown -h 7:8 f l; chmod 4750 f');
    await apply('file.rename', '/srv/d', 'source=/tmp/d');
    const seen = await root.sh('test ! -e /tmp/d; stat -c "%u:%g %a %Y" /srv/d/f; stat -c "%u %N" /srv/d/l');
    expect(seen).toBe("7:8 4750 5\n7 '/srv/d/l' -> 'f'\n");
  });

  test("a copy of a user's set-id program does not run as root", async () => {
    await root.sh('touch /tmp/tool; chown 7:8 /tmp/tool; chmod 6755 /tmp/tool');
    await apply('file.copy', '/srv/tool', 'source=/tmp/tool');
    expect(await root.sh('stat -c "%u %a" /srv/tool')).toBe('0 755\n');
  });

  test('attrs are predicted and set, and stay through a change of contents', async () => {
    const manage = (...args) => apply('file.managed', '/run/locked', ...args);
    const made = { diff: 'New file', attrs: { old: '', new: 'd' } };
    expect((await manage('contents=a', 'attrs=d', 'test=True')).pchanges).toEqual(made);
    expect((await manage('contents=a', 'attrs=d')).changes).toEqual(made);
    expect((await manage('contents=a', 'attrs=i')).changes).toEqual({ attrs: { old: 'd', new: 'i' } });
    expect((await manage('contents=b', 'attrs=i')).changes).toEqual({ diff: expect.stringContaining('+b') });
    expect(await root.sh('cat /run/locked; lsattr /run/locked | tr -d -')).toBe('b\ni /run/locked\n');
  });

  test("file.write sets one of the kernel's settings", async () => {
    await root.call('file.write', '/proc/sys/net/ipv4/ip_default_ttl', '77');
    expect(await root.sh('cat /proc/sys/net/ipv4/ip_default_ttl')).toBe('77\n');
  });
});
