import fs from 'node:fs';
import path from 'node:path';
import { Fleet } from '../support/fleet';

const page = fs.readFileSync(path.join(__dirname, '../../docs/rolling-deploy.md'), 'utf8');
const files = [...page.matchAll(/^```yaml\n# \/srv\/(\S+)\n(.*?)^```/gms)];
const commands = [...page.matchAll(/^\$ salt-run (.*)\n((?: .*\n)*)/gm)].map(([, line, shown]) => ({
  words: line.match(/(?:'[^']*'|\S)+/g).map((word) => word.replaceAll("'", '')),
  shown,
}));

const STAND_INS = {
  shopctl: `case $1 in
    migrate | install) echo $2 > $HOST/release; echo $ID $1 $2 >> $HOST/../log;;
    has-*) grep -qx $2 $HOST/release;;
    *-healthy) test ! -e $HOST/broken-in-$(cat $HOST/release);;
  esac`,
  systemctl: 'echo $ID $* >> $HOST/../log',
};

let fleet;
beforeAll(async () => {
  fleet = await Fleet.create();
  const placed = (text) => text.replaceAll('/etc/haproxy', fleet.path('haproxy'));
  fleet.write(Object.fromEntries(files.map(([, name, text]) => [name, placed(text)])));
  await fleet.startMaster();
  const ids = ['db1', 'web1', 'web2', 'web3', 'lb1'];
  for (const id of ids) {
    fleet.configureMinion(id, { grains: { fqdn: `${id}.example.com` } });
    for (const [name, script] of Object.entries(STAND_INS)) {
      fs.writeFileSync(fleet.path(id, name), `#!/bin/sh\nID=${id} HOST=${fleet.path(id)}\n${script}\n`, {
        mode: 0o755,
      });
    }
    fleet.launch(id, { env: { PATH: `${fleet.path(id)}:${process.env.PATH}` } });
  }
  for (const id of ids) await fleet.waitForMinion(id);
});
afterAll(() => fleet.remove());

async function run({ words }) {
  fleet.write({ log: '' });
  const finished = await fleet.run('salt-run', ...words);
  return { ...finished, log: fleet.read('log').split('\n').filter(Boolean) };
}

test('the rolling deploy', async () => {
  const [dryRun, first, second] = commands;
  expect(await run(dryRun)).toMatchObject({ code: 0, log: [], stdout: expect.stringContaining('shopctl install v1') });

  expect(await run(first)).toMatchObject({
    code: 0,
    log: ['db1 migrate v1', 'web1 install v1', 'web2 install v1', 'web3 install v1', 'lb1 reload haproxy'],
  });
  const servers = ['web1', 'web2', 'web3'].map((id) => `  server ${id} ${id}.example.com:8080 check\n`);
  expect(fleet.read('haproxy/conf.d/shop.cfg')).toBe(`backend shop\n  option httpchk GET /health\n${servers.join('')}`);

  fleet.write({ 'web2/broken-in-v2': '' });
  expect(second.shown).toContain('not started');
  expect(await run(second)).toMatchObject({
    code: 1,
    log: ['db1 migrate v2', 'web1 install v2', 'web2 install v2'],
    stdout: expect.stringContaining(second.shown),
  });

  fs.rmSync(fleet.path('web2/broken-in-v2'));
  expect(await run(second)).toMatchObject({ code: 0, log: ['web3 install v2'] });
});
