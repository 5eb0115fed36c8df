/** Where .ci/run unpacks the packages that it does not install. */
const UNPACKED = '/var/cache/brine-tests';

const copied = (name: string): string => `cp -a ${UNPACKED}/${name}/etc ${UNPACKED}/${name}/usr /\n`;

/** What each needs of this machine, and the shell that sets it up on a scratch root. */
export const APACHE = { programs: ['perl', `${UNPACKED}/apache2/usr/sbin/a2enmod`], setUp: copied('apache2') };

export const FIREWALLD = {
  programs: ['dbus-daemon', `${UNPACKED}/firewalld/usr/sbin/firewalld`],
  setUp: `${copied('firewalld')}mkdir -p /run/dbus /etc/firewalld
rm -f /usr/share/dbus-1/system-services/*
find /usr/lib/firewalld/services -type f ! -name 'ssh.*' ! -name 'http*' ! -name 'dhcp*' ! -name 'dns.*' ! -name 'mdns.*' ! -name 'samba-client.*' ! -name 'netbios-ns.*' -delete
dbus-daemon --system --fork
firewalld --nofork --log-target=console >/run/firewalld.log 2>&1 &
timeout 60 sh -c 'until firewall-cmd --state; do sleep 0.3; done' >/dev/null 2>&1 || { cat /run/firewalld.log; exit 1; }
`,
};

/** Stand-ins for lsmod(8), modprobe(8) and rmmod(8), with the modules bridge and br_netfilter, which depends on it. */
export const KMOD_STAND_IN = `mkdir /run/modules; cd /usr/local/sbin
cat > lsmod <<'END'
#!/bin/sh
echo 'Module                  Size  Used by'
for name in $(ls /run/modules); do echo "$name 32768  0"; done
END
cat > modprobe <<'END'
#!/bin/sh
for name; do :; done
case $name in
  bridge) files=bridge ;;
  br[-_]netfilter) files='bridge br_netfilter' ;;
  *) echo "modprobe: FATAL: Module $name not found in directory /lib/modules/$(uname -r)" >&2; exit 1 ;;
esac
for file in $files; do
  if [ $1 = --show-depends ]; then echo "insmod /lib/modules/$(uname -r)/kernel/net/$file.ko.xz "; else touch /run/modules/$file; fi
done
END
printf '#!/bin/sh\\nrm /run/modules/$2\\n' > rmmod
chmod +x lsmod modprobe rmmod
`;

/** A stand-in for swapon(8) and /proc/swaps, since swap belongs to the whole machine. */
export const SWAP_STAND_IN = `echo 'Filename Type Size Used Priority' > /run/swaps; mount --bind /run/swaps /proc/swaps
printf '#!/bin/sh\\necho "$2 file 1020 0 -2" >> /run/swaps\\n' > /usr/local/sbin/swapon; chmod +x /usr/local/sbin/swapon
`;

/** Starts sshd on the scratch root's own loopback, at port 2222, with the keys /run/host-ed25519 and /run/host-ecdsa. */
export const SSHD = {
  programs: ['ssh', 'ssh-keygen', 'ssh-keyscan', `${UNPACKED}/openssh-server/usr/sbin/sshd`],
  setUp: `${copied('openssh-server')}mkdir -p /run/sshd; id sshd >/dev/null 2>&1 || useradd -r sshd
for type in ed25519 ecdsa; do ssh-keygen -q -t $type -N '' -f /run/host-$type; done
/usr/sbin/sshd -f /dev/null -o ListenAddress=127.0.0.1:2222 -h /run/host-ed25519 -h /run/host-ecdsa
timeout 60 sh -c 'until [ -s /run/sshd.pid ]; do sleep 0.05; done'
`,
};
