import { decodeText } from '.';

test('a byte-order mark is dropped', () => {
  expect(decodeText(Buffer.from('\uFEFFé'), 'a.sls')).toBe('é');
});

test('another encoding is refused by name of the file', () => {
  expect(() => decodeText(Buffer.from('é', 'latin1'), 'a.sls')).toThrow('a.sls is not UTF-8 text');
});
