import { reasonAgainstScratchRoot, ScratchRoot, SHARED } from '../support/scratch-root';
import { waitFor } from '../support/wait';

/** Logs each question, and answers those for an A record with 192.0.2.7. */
const NAME_SERVER = `
const fs = require('node:fs');
const server = require('node:dgram').createSocket('udp4').bind(53, '127.0.0.1', () => fs.writeFileSync('/tmp/asked', ''));
server.on('message', (question, { port, address }) => {
  fs.appendFileSync('/tmp/asked', 'x');
  const end = question.indexOf(0, 12) + 5;
  const records = question.readUInt16BE(end - 4) === 1 ? [Buffer.from('c00c000100010000003c0004c0000207', 'hex')] : [];
  const header = Buffer.from([question[0], question[1], 0x81, 0x80, 0, 1, 0, records.length, 0, 0, 0, 0]);
  server.send(Buffer.concat([header, question.subarray(12, end), ...records]), port, address);
});`;

const reason = reasonAgainstScratchRoot('getent');

(reason ? test.skip : test)(`names come from DNS, which is asked only when they are read ${reason ?? ''}`, async () => {
  const root = await ScratchRoot.create();
  try {
    root.write({
      'dns.cjs': NAME_SERVER,
      'salt/quick.sls': '{{ grains.host }}: test.nop',
      'salt/names.sls':
        '{{ grains.fqdn }} {{ grains.domain }} {{ grains.fqdn_ip4 | join }} {{ grains.fqdns | join }}: test.nop',
    });
    await root.sh(`
      hostname web1; ip link add eth9 type veth peer name eth8
      ip address add 192.0.2.8/24 dev eth9; ip link set eth9 up; ip link set eth8 up
      rm -f /etc/hosts /etc/resolv.conf; echo 'hosts: files dns' >/etc/nsswitch.conf
      echo '192.0.2.8 back back.example.test' >/etc/hosts
      printf 'nameserver 127.0.0.1\\nsearch example.test\\n' >/etc/resolv.conf
      node ${SHARED}/dns.cjs >/dev/null 2>&1 &`);
    await waitFor('the name server', async () => (await root.run('test', '-e', '/tmp/asked')).code === 0);
    const nameIn = async (sls) => Object.values(await root.call('state.apply', sls))[0].name;
    expect([await nameIn('quick'), await root.sh('cat /tmp/asked')]).toEqual(['web1', '']);
    expect(await nameIn('names')).toBe('web1.example.test example.test 192.0.2.7 back.example.test');
  } finally {
    await root.remove();
  }
});
