import { chmodSync } from 'node:fs';
import { ScratchHost } from './host.fixture';

const BEFORE = '# mail\nstaff: ann,\n  bob\nabuse:\troot  # by law\nlog: "|tag #1"\n';
const { PATH } = process.env;
let host;
beforeEach(() => {
  host = new ScratchHost();
  host.pillar.set('aliases.file', `${host.out}/aliases`);
  host.write({
    'out/aliases': BEFORE,
    'bin/newaliases': `#!/bin/sh\necho ran >> ${host.out}/log\n[ ! -e ${host.out}/broken ]\n`,
  });
  chmodSync(`${host.root}/bin/newaliases`, 0o755);
  process.env.PATH = `${host.root}/bin:${PATH}`;
});
afterEach(() => {
  process.env.PATH = PATH;
  host.remove();
});

test('an alias is read with its continuations, and without its comment', async () => {
  expect((await host.call('aliases.list_aliases')).value).toEqual({
    staff: 'ann, bob',
    abuse: 'root',
    log: '"|tag #1"',
  });
});

test('each change keeps the other lines, and rebuilds the database', async () => {
  await host.apply(
    'alias.present {name: staff, target: [ann, bob]}',
    'alias.absent {name: staff}',
    'alias.present {name: abuse, target: ann}',
  );
  expect([host.read('out/aliases'), host.read('out/log')]).toEqual([
    '# mail\nabuse: ann  # by law\nlog: "|tag #1"\n',
    'ran\nran\n',
  ]);
});

test('a target cannot add an alias, and a database that cannot be built is a failure', async () => {
  host.write({ 'out/broken': '' });
  const results = await host.apply(
    'alias.present {name: a, target: "b\\nroot: c"}',
    'alias.present {name: a, target: b}',
  );
  expect(results).toMatchObject([{ result: false }, { result: false, changes: { alias: 'a' } }]);
  expect(host.read('out/aliases')).toBe(`${BEFORE}a: b\n`);
});
