import fs from 'node:fs';
import path from 'node:path';
import { builtCommands, runProgram } from '../support/programs';
import { removeFolder, scratchFolder, writeFiles } from '../support/scratch';

const page = fs.readFileSync(path.join(__dirname, '../../docs/delayed-rendering.md'), 'utf8');
const examples = [...page.matchAll(/^```yaml\n# (\S+)\n(.*?)^```/gms)];

const STAND_INS = {
  appctl: `case $1 in
    token) echo '{"id": 7, "secret": "s3: {{ cret"}';;
    self-update) touch $HOST/updated;;
    --version) test -e $HOST/updated && echo 2.1.0 || echo 1.9.4;;
    restart) cp $HOST/etc/app/app.conf $HOST/loaded;;
  esac`,
  'rescan-scsi-bus.sh': 'touch $HOST/scanned',
  lsblk: 'echo sda; test ! -e $HOST/scanned || echo sdb',
};

let host;
beforeEach(() => {
  host = scratchFolder();
  const placed = (text) => text.replace(/\/etc\/app|\/srv\/volumes/g, (folder) => host + folder);
  writeFiles(host, {
    minion: JSON.stringify({ id: 'web1', root_dir: host, file_roots: { base: [path.join(host, 'salt')] } }),
    ...Object.fromEntries(examples.map(([, name, text]) => [`salt/${name}`, placed(text)])),
  });
  for (const folder of ['bin', 'etc/app']) fs.mkdirSync(path.join(host, folder), { recursive: true });
  for (const [name, script] of Object.entries(STAND_INS)) {
    fs.writeFileSync(path.join(host, 'bin', name), `#!/bin/sh\nHOST=${host}\n${script}\n`, { mode: 0o755 });
  }
});
afterEach(() => removeFolder(host));

const read = (file) => fs.readFileSync(path.join(host, file), 'utf8');

async function apply(sls) {
  const args = ['-c', host, '--local', '--out=json', 'state.apply', sls];
  const env = { ...process.env, PATH: `${host}/bin:${process.env.PATH}` };
  const { stdout } = await runProgram(path.join(builtCommands, 'salt-call'), args, { env });
  const states = Object.values(JSON.parse(stdout).local);
  expect(states.filter(({ result }) => result !== true)).toEqual([]);
  return states;
}

it('the page has no example but those that are run here', () => {
  expect(page.split('```yaml')).toHaveLength(examples.length + 1);
  expect(examples.map(([, name]) => name)).toEqual(['token.sls', 'disks.sls', 'upgrade.sls', 'configure.sls']);
});

it('the token is saved, and is not issued again', async () => {
  await apply('token');
  expect(read('etc/app/agent.conf')).toBe('token_id = 7\ntoken = s3: {{ cret\n');
  expect(await apply('token')).toMatchObject([{ changes: {}, comment: expect.stringContaining('was not rendered') }]);
});

it('a disk that only the scan reveals gets its folder', async () => {
  await apply('disks');
  expect(fs.readdirSync(path.join(host, 'srv/volumes'))).toEqual(['sda', 'sdb']);
});

it('the app restarts with the config of its new version', async () => {
  await apply('upgrade');
  expect(read('loaded')).toBe('listen = :8080\n');
});
