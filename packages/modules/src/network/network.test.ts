import { plain, ScratchHost } from '../host.fixture';
import { routesIn } from './routes';

let host;
beforeEach(() => (host = new ScratchHost()));
afterEach(() => host.remove());
const valueOf = async (...call) => (await host.call(...call)).value;

test.each([
  ['network.is_private', '10.0.0.1', true],
  ['network.is_private', '8.8.8.8', false],
  ['network.is_loopback', '::1', true],
  ['network.reverse_ip', '10.0.0.1', '1.0.0.10.in-addr.arpa'],
  ['network.reverse_ip', 'fd00::1', `1.${'0.'.repeat(29)}d.f.ip6.arpa`],
  ['network.interface_ip', 'lo', '127.0.0.1'],
  ['network.ifacestartswith', '127.0.0', ['lo']],
  ['network.in_subnet', '127.0.0.0/8', false],
])('%s %s', async (fun, argument, expected) => expect(await valueOf(fun, argument)).toEqual(expected));

test('subnets leave loopback out unless asked', async () => {
  expect(await valueOf('network.ip_networks', 'lo', 'include_loopback=True')).toEqual(['127.0.0.0/8']);
  expect(await valueOf('network.subnets')).not.toContain('127.0.0.0/8');
});

test('what is no interface or address is an error', async () => {
  await expect(host.call('network.hw_addr', 'nope0')).rejects.toThrow("there is no interface 'nope0'");
  await expect(host.call('network.is_private', '10.1')).rejects.toThrow('is not an IP address');
  await expect(host.call('network.get_route', 'help')).rejects.toThrow('is not an IP address');
});

test('connect tells an open port from one that has closed', async () => {
  const { port } = new URL(await host.serve(() => undefined));
  const comment = `Successfully connected to 127.0.0.1 (127.0.0.1) on tcp port ${port}`;
  expect(await valueOf('network.connect', '127.0.0.1', port)).toEqual({ result: true, comment });
  host.remove();
  host = new ScratchHost();
  expect(await valueOf('network.connect', '127.0.0.1', port)).toMatchObject({ result: false });
});

test("routes, from the kernel's tables", () => {
  const zero = '0'.repeat(32);
  const table4 = 'Iface\tDestination\neth0\t00000000\t010200C0\t0003\t0\t0\t0\t00000000';
  const table6 = `fd00${'0'.repeat(28)} 40 ${zero} 00 ${zero} 00000100 1 0 00000001 eth0`;
  expect(plain(routesIn(table4, table6)).map(Object.values)).toEqual([
    ['inet', '0.0.0.0', '192.0.2.1', '0.0.0.0', 'UG', 'eth0'],
    ['inet6', 'fd00::/64', '::', '', 'U', 'eth0'],
  ]);
});
