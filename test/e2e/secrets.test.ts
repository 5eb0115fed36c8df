import fs from 'node:fs';
import { Fleet } from '../support/fleet';
import { asBlock, GpgHome, hasGpg } from '../support/gpg';
import { waitFor } from '../support/wait';
import { Hold } from './hold';

// Each has a core that no quoting changes, which is what the hunt looks for.
const SECRETS = {
  gpg: `it's "gpgZq9x7Kp2" & more`,
  key: '-----BEGIN KEY-----\nkeyAmW4vR8tYc3\nkeyBn5Hs1Ld6Fj\n-----END KEY-----',
  nacl: 'naclT7bV2xQe9',
  marked: 'markedG4hJ8uN3',
  state: 'stateC6yP1wE5',
  block: 'blockM9zW4kA6',
  given: 'givenK2dS9aM7',
  former: 'formerB3fX8rU4',
};
const CORES = Object.values(SECRETS).flatMap((secret) => secret.match(/[a-z]{3,}[A-Z]\w{7,}/g));
const TRACES = [...CORES, Buffer.from(SECRETS.nacl).toString('base64').slice(0, 16)];

const STATES = (folder, fromStateFile, fromBlock) => `#!jinja|yaml|nacl
{% set app = pillar.app %}
config:
  file.managed:
    - name: ${folder}/app.conf
    - contents: {{ ('password = ' ~ app.marked ~ '\\n' ~ app.key) | json }}
serialized:
  file.serialize:
    - name: ${folder}/app.json
    - serializer: json
    - dataset_pillar: app
echo {{ app.nacl }}: cmd.run
echo {{ app.marked }}: cmd.run
quoted:
  cmd.run:
    - name: {{ ('echo ' ~ app.gpg | quote ~ '; printf ' ~ app.nacl ~ ' | base64; exit 3') | json }}
    - fire_event: told/{{ app.marked }}
from-state-file:
  cmd.run:
    - name: echo "$TOKEN" | tee ${folder}/token
    - env: {TOKEN: '${fromStateFile}'}
    - delayed_render: [block: later]
#!delayed_block later
later-{{ prev_ret.changes.stdout }}:
  file.managed:
    - name: ${folder}/later
    - contents: {{ prev_ret.changes.stdout }} {{ pillar.app.get('given') }}
in-block:
  test.configurable_test_state:
    - comment: ${fromBlock}
#!end_delayed_block
`;

/** Plants the secrets, marked or not, and uses them in every way. Gives all that was shown or kept, by its place. */
async function useSecrets(fleet, home, areMarked) {
  const seen = {};
  const see = async (place, running) => {
    const { stdout, stderr } = await running;
    seen[place] = stdout + stderr;
    return stdout;
  };
  const key = fleet.path('nacl.key');
  const master = JSON.parse(fleet.read('master/master'));
  const marks = areMarked ? ['app:marked', 'app:given'] : [];
  const decrypting = {
    secret_pillar: marks,
    gpg_keydir: home.folder,
    'nacl.config': { sk_file: key, pk_file: `${key}.pub` },
  };
  const logging = { log_level_logfile: 'debug' };
  fleet.configure('master', 'master', { ...master, ...decrypting, ...logging });
  fleet.configureMinion('alone', { file_client: 'local', ...fleet.roots, ...decrypting });
  await fleet.run('salt-run', 'nacl.keygen', `sk_file=${key}`);
  const nacl = async (input) => {
    if (!areMarked) return input;
    return `NACL[${(await fleet.start('salt-run', 'master', ['nacl.enc'], { input }).finished).stdout.trim()}]`;
  };
  const gpg = (text) => asBlock(areMarked ? home.encrypt(text) : text, 2).replace('|', '|-');
  const hold = new Hold(fleet, 'journal');
  fleet.write({
    'pillar/top.sls': "base: {'*': [app]}",
    'pillar/app.sls': `#!yaml|gpg|nacl
app:
  gpg: ${gpg(SECRETS.gpg)}
  key: ${gpg(SECRETS.key)}
  nacl: ${await nacl(SECRETS.nacl)}
  marked: ${SECRETS.marked}
`,
    'salt/app.sls': STATES(fleet.path('host'), await nacl(SECRETS.state), await nacl(SECRETS.block)),
    'salt/broken.sls': 'a: {{ pillar.app.nacl }}: [',
    'salt/held.sls': `echo {{ pillar.app.nacl }}: cmd.run\nwait: {cmd.run: [name: ${JSON.stringify(hold.command)}]}`,
    'host/app.conf': `password = ${SECRETS.former}\n`,
  });
  await fleet.startMaster();
  await fleet.startMinions({ web1: logging });
  const events = fleet.start('salt-run', 'master', ['state.event']);
  await waitFor('the listener', async () => (await fleet.salt('web1', 'test.ping')) && events.stdout !== '');

  const given = `pillar={app: {given: ${SECRETS.given}}}`;
  await see('a dry run', fleet.salt('web1', 'state.apply', 'app', 'test=True'));
  const run = await see('a run', fleet.salt('--out=json', 'web1', 'state.apply', 'app', given));
  const files = ['app.conf', 'token', 'later'].map((name) => fleet.read(`host/${name}`));
  await see('a compile error', fleet.salt('web1', 'state.apply', 'broken'));
  await see('a view', fleet.salt('web1', 'state.show_sls', 'app'));
  await see('pillar', fleet.salt('web1', 'pillar.items'));
  await see('a command', fleet.salt('-I', `app:marked:${SECRETS.marked}`, 'cmd.run', `echo ${SECRETS.nacl}`));
  await see('a grain', fleet.salt('web1', 'grains.setval', 'token', SECRETS.marked));
  await fleet.salt('web1', 'event.send', `app/${SECRETS.nacl}`, `{token: ${SECRETS.marked}}`);
  await see('salt-call', fleet.saltCall('web1', '-l', 'debug', 'state.apply', 'app', given));
  await see('a masterless run', fleet.saltCall('alone', '-l', 'debug', 'state.apply', 'app', given));
  const revealed = [
    await fleet.salt('--out=newline_values_only', 'web1', 'pillar.get', 'app:nacl', 'reveal=True'),
    await fleet.saltCall('web1', '--out=newline_values_only', 'pillar.get', 'app:nacl'),
    await fleet.saltCall('alone', '--out=newline_values_only', 'pillar.get', 'app:nacl'),
  ].map(({ stdout }) => stdout);
  await see('the jobs', fleet.run('salt-run', 'jobs.list_jobs'));

  // With the master gone, a return stays in the outtray.
  const caller = fleet.start('salt-call', 'web1', ['state.apply', 'held']);
  await hold.reached();
  await fleet.daemon('master').stop('SIGKILL');
  hold.release();
  const outtray = 'web1/var/cache/salt/minion/brine/returns';
  await waitFor('the outtray', () => fs.readdirSync(fleet.path(outtray)).some((name) => /^\d+$/.test(name)));
  await caller.stop('SIGKILL');
  await see('events', events.stop());
  await fleet.daemon('web1').stop('SIGKILL');

  const bytesUnder = (folder) =>
    fs
      .readdirSync(fleet.path(folder), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => fs.readFileSync(`${parentPath}/${name}`, 'latin1'))
      .join();
  Object.assign(seen, {
    "the master's log": bytesUnder('master/var/log') + fleet.daemon('master').stderr,
    "the minion's log": bytesUnder('web1/var/log') + fleet.daemon('web1').stderr,
    'the store': bytesUnder('master/var/cache'),
    'the journal': fleet.read('web1/var/cache/salt/minion/brine/journal'),
    'the outtray': bytesUnder(outtray),
    'all that the minion keeps': bytesUnder('web1/var'),
  });
  return { seen, run, files, revealed };
}

async function hunt(areMarked) {
  const fleet = await Fleet.create();
  const home = new GpgHome(fleet.path('gpg'));
  try {
    const { seen, ...used } = await useSecrets(fleet, home, areMarked);
    const finds = Object.entries(seen).map(([place, text]) => [place, TRACES.filter((trace) => text.includes(trace))]);
    return { finds, ...used };
  } finally {
    home.close();
    await fleet.remove();
  }
}

(hasGpg ? describe : describe.skip)('planted secrets (needs gpg)', () => {
  test('reach the host and whoever asks by name, and show nowhere else', async () => {
    const { finds, run, files, revealed } = await hunt(true);
    expect(finds.filter(([, traces]) => traces.length > 0)).toEqual([]);
    expect(files).toEqual([
      `password = ${SECRETS.marked}\n${SECRETS.key}\n`,
      `${SECRETS.state}\n`,
      `${SECRETS.state} ${SECRETS.given}\n`,
    ]);
    expect(revealed).toEqual(Array(3).fill(`${SECRETS.nacl}\n`));
    expect(Object.values(JSON.parse(run).web1).map(({ __id__, result }) => [__id__, result])).toEqual([
      ['config', true],
      ['serialized', true],
      ['echo <redacted>', true],
      ['echo <redacted>', true],
      ['quoted', false],
      ['from-state-file', true],
      ['later-<redacted>', true],
      ['in-block', true],
    ]);
  }, 120_000);

  test('are all found by the same hunt, and in every place, when they are not marked', async () => {
    const { finds } = await hunt(false);
    expect(finds.filter(([, traces]) => traces.length === 0)).toEqual([]);
    expect(new Set(finds.flatMap(([, traces]) => traces))).toEqual(new Set(TRACES));
  }, 120_000);
});
