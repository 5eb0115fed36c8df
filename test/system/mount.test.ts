import { changed, failed, testOnRoot, unchanged } from './stage';

testOnRoot('mounts are corrected in place, and one that fails stays out of fstab', ['mount'], async (root) => {
  await root.sh(`cd /srv; mkdir cache data other view free; touch data/mine
    printf '# kept\\nnone /srv/cache/ tmpfs noexec,size=1m 0 0\\n' > /etc/fstab; mount /srv/cache; touch cache/kept
    mount --bind other view`);
  const steady = {
    cache: 'mount.mounted {name: /srv/cache, device: tmpfs, fstype: tmpfs, opts: "size=2M,mode=1777,nosuid,x-own"}',
    view: 'mount.mounted {name: /srv/view, device: /srv/data, fstype: none, opts: [bind, ro]}',
    again: 'mount.mounted {name: "/srv/a b", device: /srv/data, fstype: none, opts: bind, mkmnt: true}',
    share:
      'mount.mounted {name: /srv/part, device: tmpfs, fstype: tmpfs, opts: "size=1%,uid=nobody,mode=0750", mkmnt: true, persist: false}',
    otherDevice: 'mount.unmounted {name: /srv/view, device: /srv/other}',
  };
  const failing = {
    noDevice: 'mount.mounted {name: /srv/cache, device: UUID=0000-0000, fstype: ext4}',
    badOption: 'mount.mounted {name: /srv/new/deep, device: tmpfs, fstype: tmpfs, opts: bogus, mkmnt: true}',
    noFolder: 'mount.mounted {name: /srv/none, device: tmpfs, fstype: tmpfs}',
    twoLines: 'mount.mounted {name: /srv/free, device: tmpfs, fstype: tmpfs, opts: "rw 0 0\\n/dev/x / ext4"}',
    root: 'mount.unmounted {name: /}',
  };
  expect(await root.states({ ...steady, ...failing })).toEqual({
    cache: changed({ umount: 'Forced remount because options (exec,nosuid,size=2M) changed', persist: 'update' }),
    view: changed({ umount: expect.stringContaining("devices don't match"), mount: true, persist: 'new' }),
    again: changed({ mount: true, persist: 'new' }),
    share: changed({ mount: true }),
    otherDevice: unchanged,
    noDevice: failed('UUID=0000-0000 does not exist'),
    badOption: failed('mount failed'),
    noFolder: failed('The folder /srv/none does not exist'),
    twoLines: failed("the argument 'opts'"),
    root: failed('cannot be unmounted'),
  });
  expect(Object.values(await root.states(steady))).toEqual(Object.keys(steady).map(() => unchanged));

  await root.sh('test -e /srv/cache/kept; test ! -e /srv/new; umount /srv/view "/srv/a b"; mount -a -O bind');
  expect(
    await root.sh(
      'ls /srv/view; ls "/srv/a b"; head -1 /etc/fstab; findmnt --fstab -no TARGET; findmnt -no VFS-OPTIONS /srv/cache',
    ),
  ).toBe('mine\nmine\n# kept\n/srv/cache\n/srv/view\n/srv/a b\nrw,nosuid,relatime\n');
});
