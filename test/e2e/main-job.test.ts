import fs from 'node:fs';
import { Fleet } from '../support/fleet';
import { waitFor } from '../support/wait';

const TARGET = 'G@os:linux and not web*';

const files = {
  'pillar/top.sls': "base: {'*': [app]}",
  'pillar/app.sls': 'app: {port: 8080, owner: {{ grains.id }} }',
  'salt/top.sls': "base: {'*': [app]}",
  'salt/app/conf.j2': "port = {{ pillar.app.port }}\nowner = {{ salt['pillar.get']('app:owner') }}\n",
  'salt/app/folder.sls': '{{ opts.root_dir }}/app: file.directory',
  'salt/app/init.sls': `
include: [.folder]
conf:
  file.managed:
    - name: {{ opts.root_dir }}/app/conf
    - source: salt://app/conf.j2
    - template: jinja
    - mode: 640
    - require: [{sls: app.folder}]
restart:
  cmd.run:
    - name: echo restarted >> {{ opts.root_dir }}/app/log
    - onchanges: [{file: conf}]
`,
};

let fleet;
beforeAll(async () => {
  fleet = await Fleet.create({ files });
  await fleet.startMaster();
  const linux = { grains: { kernel: 'Linux' } };
  await fleet.startMinions({ web1: linux, db1: linux, db2: linux });
});
afterAll(() => fleet.remove());

test('--preview-target lists the minions, and starts no job', async () => {
  const jobs = await fleet.json('salt-run', 'jobs.list_jobs');
  expect(await fleet.salt('--preview-target', TARGET)).toMatchObject({ code: 0, stdout: '- db1\n- db2\n' });
  expect(await fleet.json('salt-run', 'jobs.list_jobs')).toEqual(jobs);
});

test('the main job changes the minions that match, once, and can be looked up', async () => {
  const dry = await fleet.json('salt', TARGET, 'state.apply', 'test=True');
  expect(Object.values(dry.db1).map(({ result }) => result)).toEqual([null, null, null]);
  expect(fs.existsSync(fleet.path('db1/app'))).toBe(false);

  const first = await fleet.salt(TARGET, 'state.apply');
  expect(first).toMatchObject({ code: 0, stderr: '' });
  expect(first.stdout.match(/^Summary for .*/gm).sort()).toEqual(['Summary for db1', 'Summary for db2']);
  expect(first.stdout.match(/^Succeeded: 3 \(changed=3\)$/gm)).toHaveLength(2);

  const second = await fleet.salt(TARGET, 'state.apply');
  expect(second).toMatchObject({ code: 0, stderr: '' });
  expect(second.stdout.match(/^Succeeded: 3$/gm)).toHaveLength(2);

  for (const id of ['db1', 'db2']) {
    expect(fleet.read(`${id}/app/conf`)).toBe(`port = 8080\nowner = ${id}\n`);
    expect(fs.statSync(fleet.path(id, 'app/conf')).mode & 0o777).toBe(0o640);
    expect(fleet.read(`${id}/app/log`)).toBe('restarted\n');
  }

  const jids = Object.keys(await fleet.json('salt-run', 'jobs.list_jobs', 'search_function=state.apply'));
  expect(jids).toHaveLength(3);
  expect((await fleet.run('salt-run', 'jobs.lookup_jid', jids[1])).stdout).toContain('Succeeded: 3 (changed=3)');
  expect(fs.existsSync(fleet.path('web1/app'))).toBe(false);
  for (const jid of jids) expect(fleet.daemon('web1').stderr).not.toContain(jid);
});

test('the master matches on pillar too', async () => {
  expect(await fleet.json('salt', '-I', 'app:owner:db2', 'test.ping')).toEqual({ db2: true });
});

test('a minion whose own grains no longer match declines, and the operator sees it', async () => {
  await fleet.salt('db*', 'grains.setval', 'role', 'primary');
  // Paused, it cannot tell the master of the edit before the job is sent.
  const db2 = fleet.daemon('db2');
  db2.signal('SIGSTOP');
  fleet.write({ 'db2/grains': 'role: replica\n' });
  const args = ['--show-jid', '-t', '50', '-G', 'role:primary', 'cmd.run', 'echo promoted'];
  const salt = fleet.start('salt', 'master', args);
  await waitFor('db1 to return', () => salt.stdout.includes('promoted')).finally(() => db2.signal('SIGCONT'));

  const { code, stdout, stderr } = await salt.finished;
  expect(stdout).toContain('db2:\n    Minion did not return. [Declined] Its own grains and pillar do not match');
  expect([code, stderr]).toEqual([1, 'ERROR: Not every minion returned: 1 declined\n']);
  const [jid] = /\d{20}/.exec(stdout);
  expect((await fleet.json('salt-run', 'jobs.list_job', jid)).Outcomes).toEqual({ db1: 'returned', db2: 'declined' });
  expect(db2.stderr).not.toContain(`running the job ${jid}`);
  expect(await fleet.json('salt', '-G', 'role:replica', 'test.ping')).toEqual({ db2: true });
});
