import { docPage } from '../support/doc-page';
import { Fleet } from '../support/fleet';
import { expectRefusal } from './expectations';

const SECRET = 'correct-horse-battery';

let fleet;
beforeAll(async () => {
  fleet = await Fleet.create({
    master: { secret_pillar: ['app:token'] },
    files: {
      'pillar/top.sls': "base: {'web*': [app]}",
      'pillar/app.sls': `app: {canary: false, token: ${SECRET}}`,
      'salt/top.sls': "base: {'*': [motd]}",
    },
  });
  const motd = `motd: {file.managed: [name: '${fleet.path('{{ grains.id }}.motd')}', contents: hello]}`;
  fleet.write({ 'salt/motd.sls': motd });
  await fleet.startMaster();
  const role = (name) => ({ grains: { role: name } });
  await fleet.startMinions({ db1: role('db'), web1: role('web'), web2: role('web') });
  await fleet.daemon('db1').stop();
});
afterAll(() => fleet.remove());

test('--out=fleet groups a job as it ends, and again from the store', async () => {
  const { code, stdout } = await fleet.salt('--show-jid', '--out=fleet', '*', 'cmd.run_all', 'echo up; exit 3');
  const [, jid, groups] = /^jid: (\d+)\n(.*)/s.exec(stdout);
  expect(groups).toMatch(/^2 minions failed: web1, web2\n.* up\n\n1 minion not connected: db1\n/s);
  expect(groups).toMatch(/\n3 minions: 2 failed, 1 not connected\n$/);
  expect(code).toBe(1);
  expect((await fleet.run('salt-run', '--out=fleet', 'jobs.lookup_jid', jid)).stdout).toBe(groups);
  expectRefusal(await fleet.run('salt-run', '--out=fleet', 'jobs.lookup_jid', '1'), 1, 'there is no job 1');
});

describe('--preview-target --explain', () => {
  const explain = (...args) => fleet.salt('--preview-target', '--explain', ...args);

  test('prints what the reference shows', async () => {
    const [, target, shown] = /^\$ salt -C '(.*)' --preview-target --explain\n([^`]*)/m.exec(docPage('plans.md'));
    expect(await explain('-C', target)).toMatchObject({ code: 0, stdout: shown });
  });

  test('hides secrets, also as JSON, and exits as the preview does', async () => {
    const { code, stdout } = await explain('--out=json', '-I', 'app:token:guess');
    const terms = [{ term: 'I@app:token:guess', matched: false, values: { 'app:token': '<redacted>' } }];
    expect(JSON.parse(stdout).web1).toEqual({ matched: false, terms });
    expect(code).toBe(2);
    expectRefusal(await explain('-C', 'web* and'), 2, 'it ends where something to match should come');
  });
});

test('state.drift tells drifted from in sync and from unknown, and its dry run is a plan', async () => {
  const drift = (...args) => fleet.run('salt-run', 'state.drift', ...args);
  fleet.write({ 'web1.motd': 'edited\n', 'web2.motd': 'hello\n' });
  const { code, stdout, stderr } = await drift('*');
  expect(stdout).toMatch(/^1 minion would change: web1\n.*-edited\n.*1 minion not connected: db1\n/s);
  expect(stdout).toMatch(/\n1 in sync, 1 drifted, 1 could not be checked\n$/);
  expect([code, fleet.read('web1.motd')]).toEqual([2, 'edited\n']);

  await fleet.salt('web1', 'state.apply', /plan=\d+/.exec(stderr)[0]);
  expect(await drift('web*', 'batch=1')).toMatchObject({
    code: 0,
    stdout: '2 in sync, 0 drifted, 0 could not be checked\n',
  });

  fleet.write({ 'salt/motd.sls': "{% if grains.id == 'web2' %}{{ nope }}{% endif %}\nquiet: test.nop" });
  const unsure = await drift('L@web1,web2,typo', '--out=json');
  expect(JSON.parse(unsure.stdout)).toMatchObject({
    ...{ status: 'unknown', in_sync: ['web1'], drifted: [], unknown: ['typo', 'web2'] },
    groups: [{ outcome: 'failed', value: [expect.stringContaining('nope')] }, { outcome: 'not connected' }],
  });
  expect(unsure.code).toBe(1);
  expectRefusal(await drift('nobody'), 1, 'no minion matches');
});
