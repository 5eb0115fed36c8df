import fs from 'node:fs';
import os from 'node:os';
import { dict } from '@brine/core';
import { plain, ScratchHost } from '../host.fixture';
import { compareAddresses, gatewayGrains, nameGrains, resolverGrain } from './network';
import { readHostGrains } from './read';

describe('reading', () => {
  test("this host's grains, with Salt's server_id", async () => {
    const grains = plain((await readHostGrains({ id: 'web1', opts: dict({ master: 'boss' }) })).grains);
    expect(grains).toMatchObject({ id: 'web1', master: 'boss', server_id: 1826842219, saltversioninfo: [3007, 1] });
    expect(grains).toMatchObject({ kernel: os.type(), nodename: os.hostname(), username: os.userInfo().username });
    expect(grains.ipv4).toContain('127.0.0.1');
  });

  test.each([
    ['127.0.1.1 web1.example.org web1 # us', 'web1.example.org', 'example.org', ['127.0.1.1']],
    ['127.0.0.1 localhost.localdomain web1', 'web1', '', ['127.0.0.1']],
    ['# 10.0.0.1 web1.example.org web1', 'web1', '', ['192.0.2.7']],
  ])('names from the hosts line %s', (hosts, fqdn, domain, fqdn_ip4) => {
    expect(plain(nameGrains('web1', hosts, ['192.0.2.7']))).toMatchObject({ host: 'web1', fqdn, domain, fqdn_ip4 });
  });

  test('the resolver and the gateways', () => {
    const dns = plain(resolverGrain('nameserver 192.0.2.53\nnameserver ::1\n; nameserver 192.0.2.9\nsearch a b\n'));
    expect(dns).toMatchObject({ ip4_nameservers: ['192.0.2.53'], ip6_nameservers: ['::1'], search: ['a', 'b'] });
    const zero = '0'.repeat(32);
    const route6 = `${zero} 00 ${zero} 00 fd00${'0'.repeat(27)}1 00000400 1 0 00000003 eth0`;
    const gateways = gatewayGrains('eth0\t00000000\t010200C0\t0003\t0\t0\t0\t00000000', route6);
    expect(plain(gateways)).toEqual({ ip_gw: true, ip4_gw: '192.0.2.1', ip6_gw: 'fd00::1' });
    expect(plain(gatewayGrains('', ''))).toEqual({ ip_gw: false, ip4_gw: false, ip6_gw: false });
  });

  test('addresses sort by value', () => {
    expect(['127.0.0.1', '10.0.0.10', '10.0.0.9'].sort(compareAddresses)).toEqual([
      '10.0.0.9',
      '10.0.0.10',
      '127.0.0.1',
    ]);
  });
});

describe('saving', () => {
  let host;
  beforeEach(() => (host = new ScratchHost()));
  afterEach(() => host.remove());

  test('keeps the other grains and the mode of the file', async () => {
    host.write({ 'etc/grains': 'rack: r1\n' });
    fs.chmodSync(`${host.root}/etc/grains`, 0o640);
    expect((await host.call('grains.setval', 'tier', "'yes'")).value).toEqual({ tier: 'yes' });
    expect(host.read('etc/grains')).toBe("rack: r1\ntier: 'yes'\n");
    expect(fs.statSync(`${host.root}/etc/grains`).mode & 0o777).toBe(0o640);
    expect(host.grains.get('tier')).toBe('yes');
  });

  test('jobs at the same time lose nothing', async () => {
    await Promise.all(['a', 'b', 'c'].map((role) => host.call('grains.append', 'app:roles', role)));
    await host.call('grains.remove', 'app:roles', 'b');
    expect(host.read('etc/grains')).toBe('app:\n  roles:\n  - a\n  - c\n');
  });

  test('set needs force to replace a mapping or to go below a value', async () => {
    await host.call('grains.set', 'app:port', '80');
    expect(await host.call('grains.set', 'app', 'plain')).toMatchObject({ value: { result: false }, retcode: 1 });
    expect(await host.call('grains.set', 'app:port:tls', '443')).toMatchObject({ value: { result: false } });
    const { value } = await host.call('grains.set', 'app:port:tls', '443', 'force=True');
    expect(value.changes).toEqual({ app: { port: { tls: 443 } } });
  });

  test('delval leaves None, and delkey nothing', async () => {
    await host.call('grains.setvals', '{a: 1, b: 2, c: {d: 3, e: 4}}');
    await host.call('grains.delval', 'a');
    await host.call('grains.delkey', 'b');
    await host.call('grains.delkey', 'c:d');
    expect(host.read('etc/grains')).toBe('a: null\nc:\n  e: 4\n');
    expect(plain(host.grains)).toEqual({ id: 'web1', a: null, c: { e: 4 } });
  });

  test.each(['a: [unclosed\n', '- a list\n'])('a file that holds %j is left alone', async (contents) => {
    host.write({ 'etc/grains': contents });
    await expect(host.call('grains.setval', 'a', '1')).rejects.toThrow();
    expect(host.read('etc/grains')).toBe(contents);
    expect(host.grains.has('a')).toBe(false);
  });
});
