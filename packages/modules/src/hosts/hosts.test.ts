import { ScratchHost } from '../host.fixture';

const BEFORE = '# names\n\n192.0.2.1 db mail # rack 4\n::1 localhost\n192.0.2.1 smtp\n';
let host;
beforeEach(() => {
  host = new ScratchHost();
  host.pillar.set('hosts.file', `${host.out}/hosts`);
  host.write({ 'out/hosts': BEFORE });
});
afterEach(() => host.remove());

test('a name moves to its new address only with clean', async () => {
  const [added, cleaned] = await host.apply(
    'host.present {name: db, ip: "::2", comment: new}',
    'host.present {name: db, ip: "::2", clean: True}',
  );
  expect(added).toMatchObject({ comment: expect.stringContaining('also listed for 192.0.2.1') });
  expect(added.changes).toEqual({ added: { '::2': ['db'] }, comment_added: { '::2': ['new'] } });
  expect(cleaned.changes).toEqual({ removed: { '192.0.2.1': ['db'] } });
  expect(host.read('out/hosts')).toBe(
    '# names\n\n192.0.2.1\t\tmail # rack 4\n::1\t\tlocalhost\n192.0.2.1\t\tsmtp\n::2\t\tdb\t\t# new\n',
  );
});

test('only leaves one line for an address, and absent none that is empty', async () => {
  await host.apply('host.only {name: 192.0.2.1, hostnames: [smtp, db]}', 'host.absent {name: localhost, ip: "::1"}');
  expect(host.read('out/hosts')).toBe('# names\n\n192.0.2.1\t\tsmtp db\t\t# rack 4\n');
  expect((await host.call('hosts.list_hosts')).value).toEqual({
    '192.0.2.1': { aliases: ['smtp', 'db'], comment: 'rack 4' },
  });
});

test.each([
  'name: "a\\n::3 b", ip: "::2"',
  'name: a, ip: "::2", comment: "c\\n::3 b"',
  'name: a, ip: 192.0.2.300',
  'name: "a#", ip: "::2"',
])('%s is refused', async (args) => {
  expect(await host.apply(`host.present {${args}}`)).toMatchObject([{ result: false }]);
  expect(host.read('out/hosts')).toBe(BEFORE);
});
