import { KMOD_STAND_IN } from '../support/system-programs';
import { changed, failed, testOnRoot, unchanged } from './stage';

testOnRoot('sysctl changes the kernel and its own lines, and keeps no refused value', [], async (root) => {
  await root.sh(`printf '# caf\\351\\r\\n-net/ipv4/ip_forward=0\\r\\n;net.ipv4.ip_forward=0\\r\\nnet.core.somaxconn = 0x400' > /etc/sysctl.conf
    echo 1024 > /proc/sys/net/core/somaxconn`);
  const results = await root.states({
    right: 'sysctl.present {name: net.core.somaxconn, value: 1024}',
    set: 'sysctl.present {name: net.ipv4.ip_forward, value: 1}',
    refused: 'sysctl.present {name: net.ipv4.ip_default_ttl, value: 999}',
    unknown: 'sysctl.present {name: net.ipv4.nothing, value: 1}',
    climbing: 'sysctl.present {name: net/../../../etc/passwd, value: 1}',
    twoLines: 'sysctl.present {name: net.ipv4.ip_forward, value: "1\\nkernel.sysrq = 1"}',
  });
  expect(results).toEqual({
    right: unchanged,
    set: changed({ 'net.ipv4.ip_forward': 1 }),
    refused: failed('the kernel refused it (EINVAL)'),
    unknown: failed('/proc/sys/net/ipv4/nothing does not exist'),
    climbing: failed('must be a name such as'),
    twoLines: failed('one line of text'),
  });
  expect(await root.sh('cat -v /proc/sys/net/ipv4/ip_forward /etc/sysctl.conf')).toBe(
    '1\n# cafM-i^M\n-net.ipv4.ip_forward = 1^M\n;net.ipv4.ip_forward=0^M\nnet.core.somaxconn = 0x400',
  );
});

testOnRoot('the zone and the locale are those that programs then see', ['locale-gen'], async (root) => {
  await root.sh(`printf '0.0 0 0.0\\n0\\nLOCAL\\n' > /etc/adjtime; echo Etc/UTC > /etc/timezone
    printf '#  fi_FI.UTF-8 UTF-8\\n# fi_FI@euro ISO-8859-15\\n' > /etc/locale.gen; printf 'LANG=C\\nLC_TIME=C\\n' > /etc/default/locale`);
  const results = await root.states({
    zone: 'timezone.system {name: Asia/Tokyo}',
    nowhere: 'timezone.system {name: Asia}',
    generated: 'locale.present {name: fi_FI@euro}',
    spelled: 'locale.present {name: C.UTF-8 UTF-8}',
    unknown: 'locale.present {name: xx_XX.UTF-8}',
    system: 'locale.system {name: fi_FI@euro}',
    asked: 'module.run {timezone.get_zone: [], locale.get_locale: []}',
  });
  expect(results).toEqual({
    zone: changed({ timezone: 'Asia/Tokyo', utc: true }),
    nowhere: failed('/usr/share/zoneinfo/Asia does not exist'),
    generated: changed({ locale: 'fi_FI@euro' }),
    spelled: unchanged,
    unknown: failed('xx_XX does not exist'),
    system: changed({ locale: 'fi_FI@euro' }),
    asked: changed({ 'timezone.get_zone': 'Asia/Tokyo', 'locale.get_locale': 'fi_FI@euro' }),
  });
  const seen =
    'date +%Z; cat /etc/timezone /etc/locale.gen; tail -1 /etc/adjtime; set -a; . /etc/default/locale; locale charmap';
  expect(await root.sh(seen)).toBe('JST\nAsia/Tokyo\n#  fi_FI.UTF-8 UTF-8\nfi_FI@euro ISO-8859-15\nUTC\nISO-8859-15\n');
});

testOnRoot('kmod reports what a module brings, and lists none that is unavailable', [], async (root) => {
  await root.sh(`${KMOD_STAND_IN} printf '# at boot\\nold-one debug=1\\n' > /etc/modules`);
  const results = await root.states({
    unavailable: 'kmod.present {name: both, mods: [bridge, nothing], persist: true}',
    loaded: 'kmod.present {name: br_netfilter, persist: true}',
    unlisted: 'kmod.absent {name: old_one, persist: true}',
    option: 'kmod.present {name: --all}',
  });
  expect(results).toEqual({
    unavailable: failed('Kernel module nothing is unavailable'),
    loaded: changed({ bridge: 'loaded', br_netfilter: 'loaded' }),
    unlisted: changed({ old_one: 'removed' }),
    option: failed('cannot be the name of a kernel module'),
  });
  expect(await root.sh('cat /etc/modules')).toBe('# at boot\n#old-one debug=1\nbr_netfilter\n');
});
