import { dict, repr } from '@brine/core';
import { failureOf, renderJinja } from '../../scope.fixture';

const disk = new Map([
  ['/empty', Buffer.from('')],
  ['/text', Buffer.from('café\n')],
  ['/latin', Buffer.from('a long caf\xe9\n', 'latin1')],
  ['/binary', Buffer.from([1, 0, 2])],
]);

const echo = ({ fun, args, kwargs }) => `${fun} ${repr(args)} ${repr(kwargs)}`;

const functions = {
  'cmd.which': echo,
  'file.get_hash': echo,
  'http.query': echo,
  'grains.get': echo,
  'file.file_exists': ({ args }) => Promise.resolve(disk.has(args[0])),
  'file.seek_read': ({ args: [path, size] }) => disk.get(path).subarray(0, size),
  'file.find': () => ['/d', '/d/a'],
  'user.info': ({ args }) => (args[0] === 'ann' ? dict({ uid: 1200 }) : dict()),
  'dnsutil.A': ({ args }) => (args[0] === 'db' ? ['192.0.2.1'] : 'Unable to resolve'),
  'dnsutil.AAAA': ({ args }) => (args[0] === 'db' ? ['2001:db8::1'] : 'Unable to resolve'),
};

const paths = "['/empty', '/text', '/latin', '/binary', '/etc/passwd']";

test.each([
  ["'sh' | which", "cmd.which ['sh'] {}"],
  ["'/etc/passwd' | file_hashsum", "file.get_hash ['/etc/passwd', 'sha256'] {}"],
  ["'u' | http_query('POST', data='x')", "http.query ['u'] {'method': 'POST', 'data': 'x'}"],
  [`${paths} | map('is_empty') | list`, '[True, False, False, False, False]'],
  [`${paths} | map('is_text_file') | list`, '[True, True, True, False, False]'],
  [`${paths} | map('is_bin_file') | list`, '[False, False, True, True, False]'],
  ["'/d' | list_files", "['/d', '/d/a']"],
  ["['ann' | get_uid, 'root' | get_uid]", '[1200, None]'],
  ['none | get_uid', "grains.get ['uid', None] {}"],
  [
    "['db' | dns_check(80), 'db' | dns_check(80, ipv6=true), '::1' | dns_check(80)]",
    "['192.0.2.1', '[2001:db8::1]', '[::1]']",
  ],
])('%s is answered by execution functions', async (expression, expected) => {
  expect(await renderJinja(`{{ ${expression} }}`, { functions })).toBe(expected);
});

test('a name that does not resolve is an error', async () => {
  expect(await failureOf(() => renderJinja("{{ 'x' | dns_check(80) }}", { functions }))).toContain(
    "lookup of 'x' failed",
  );
});
