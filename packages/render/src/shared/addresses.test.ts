import fc from 'fast-check';
import { formatIp, networkContains, networkOf, parseIp, requireIp } from './addresses';

test.each([
  ['10.1.2.3/8', '10.0.0.0/8'],
  ['10.1.2.3/255.255.240.0', '10.1.0.0/20'],
  ['10.1.2.3', '10.1.2.3/32'],
  ['2001:DB8::1:2/112', '2001:db8::1:0/112'],
])('%s lies in %s', (address, network) => {
  expect(formatIp(networkOf(requireIp(address)))).toBe(network);
});

test.each(['', '1.2.3', '0x1.2.3.4', '1.2.3.4/', '1.2.3.4/8/8', '1.2.3.4/255.0.255.0', '::/129'])(
  '%j is no address',
  (text) => {
    expect(parseIp(text)).toBeUndefined();
  },
);

test('any address reads back from its spelling, and lies in its own network', () => {
  fc.assert(
    fc.property(fc.oneof(fc.ipV4(), fc.ipV6()), fc.nat(32), (text, prefix) => {
      const address = requireIp(`${text}/${prefix}`);
      expect(requireIp(formatIp(address))).toEqual(address);
      expect(networkContains(networkOf(address), address)).toBe(true);
    }),
    { seed: 1 },
  );
});
