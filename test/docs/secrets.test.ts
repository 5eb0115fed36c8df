import fs from 'node:fs';
import path from 'node:path';
import { Fleet } from '../support/fleet';
import { builtCommands, runProgram } from '../support/programs';

const page = fs.readFileSync(path.join(__dirname, '../../docs/secrets.md'), 'utf8');
const fileShown = (name) => page.split(`\`${name}\`:\n\n`)[1].match(/^```\w+\n([^]*?)^```/m)[1];
const [[keygen, encrypt], uses] = [...page.matchAll(/^```console\n([^]*?)^```/gm)].map(([, session]) =>
  [...session.matchAll(/^\$ (.*)\n( .*)?/gm)].map(([, line, shown]) => ({ line, shown })),
);

let fleet;
beforeAll(async () => {
  fleet = await Fleet.create({ files: { 'pillar/top.sls': "base: {'*': [app]}" } });
  fleet.write({ 'master/master.d/secrets.conf': placed(fileShown('/etc/salt/master')) });
});
afterAll(() => fleet.remove());

const placed = (text) => text.replaceAll('/etc/salt', fleet.path('master'));

function run(line) {
  const configured = (command) =>
    `${builtCommands}/${command} -c ${fleet.path(command === 'salt-call' ? 'web1' : 'master')}`;
  return runProgram('sh', ['-c', placed(line).replace(/salt(-\w+)?(?= )/, configured)]);
}

test('the commands print what the page shows', async () => {
  await run(keygen.line);
  const ciphertext = (await run(encrypt.line)).stdout.trim();
  fleet.write({ 'pillar/app.sls': fileShown('/srv/pillar/app.sls').replace('CIPHERTEXT', ciphertext) });
  await fleet.startMaster();
  await fleet.startMinions({ web1: {} });
  expect(uses).toHaveLength(4);
  for (const { line, shown } of uses) expect((await run(line)).stdout.split('\n')[1]).toBe(shown);
});

test('the secret key is private, and is never replaced', async () => {
  const key = fleet.read('master/nacl');
  expect(fs.statSync(fleet.path('master/nacl')).mode & 0o777).toBe(0o600);
  expect(await run(keygen.line)).toMatchObject({ code: 1, stderr: expect.stringContaining('already exists') });
  expect(fleet.read('master/nacl')).toBe(key);
});

test('a value that YAML would change, or none, is refused', async () => {
  for (const line of ['salt-run nacl.enc 1.50', 'salt-run nacl.enc < /dev/null']) {
    expect(await run(line)).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('standard input') });
  }
});

test("a restarted master still hides an absent minion's secrets in a job's arguments", async () => {
  await fleet.daemon('web1').stop();
  await fleet.daemon('master').stop();
  await fleet.startMaster();
  await fleet.salt('web1', 'test.echo', 'is correct-horse');
  expect(await fleet.json('salt-run', 'jobs.list_jobs_filter', '1')).toMatchObject([{ Arguments: ['is <redacted>'] }]);
});
