import fs from 'node:fs';
import { Fleet } from '../support/fleet';

// The time zone in `locale_info` is a slow grain on every host, and a stand-in for `date` counts the look-ups.
const ZONE = "{{ grains['locale_info']['timezone'] }}";
const searchPath = process.env.PATH;

let fleet;
beforeEach(async () => {
  fleet = await Fleet.create();
  fleet.write({ 'bin/date': `#!/bin/sh\nprintf x >>${fleet.path('asked')}\necho MARS`, 'bin/getent': '#!/bin/sh' });
  for (const name of ['date', 'getent']) fs.chmodSync(fleet.path('bin', name), 0o755);
  process.env.PATH = `${fleet.path('bin')}:${searchPath}`;
});
afterEach(() => {
  process.env.PATH = searchPath;
  return fleet.remove();
});

const nameOfOnlyState = (returned) => Object.values(returned)[0].name;

it.each(['masterless', 'through a master'])('salt-call looks a grain up only for what reads it, %s', async (how) => {
  fleet.configureMinion('web1', how === 'masterless' ? { file_client: 'local', ...fleet.roots } : {});
  if (how !== 'masterless') await fleet.startMaster();
  const call = async (...args) => {
    fs.rmSync(fleet.path('asked'), { force: true });
    const { stdout, stderr } = await fleet.saltCall('web1', '--out=json', ...args);
    expect(stderr).toBe('');
    return { value: JSON.parse(stdout).local, asked: fleet.read('asked') };
  };
  const delayed = (name) =>
    `a:\n  test.nop:\n    - delayed_render: [{block: b}]\n#!delayed_block b scoped\nb: {test.nop: [name: ${name}]}\n#!end_delayed_block`;
  fleet.write({
    'salt/quick.sls': delayed("{{ grains.kernel }}{{ salt['config.get']('os') }}"),
    'salt/late.sls': delayed(ZONE),
    'salt/slow.sls': `{% do salt['cmd.shell']('printf x >>${fleet.path('calls')}') %}\n${ZONE}: test.nop`,
    'salt/file.sls': `${fleet.path('out')}: {file.managed: [source: 'salt://zone', template: jinja]}`,
    'salt/zone': ZONE,
  });
  expect(await call('state.apply', 'quick')).toMatchObject({ asked: undefined });
  expect(await call('grains.get', 'locale_info:timezone')).toEqual({ value: 'MARS', asked: 'x' });

  const slow = await call('state.apply', 'slow');
  expect([nameOfOnlyState(slow.value), slow.asked, fleet.read('calls')]).toEqual(['MARS', 'x', 'x']);
  expect(Object.values((await call('state.apply', 'late')).value).map(({ name }) => name)).toEqual(['a', 'MARS']);
  expect([(await call('state.apply', 'file')).asked, fleet.read('out')]).toEqual(['x', 'MARS']);

  fleet.write({ 'pillar/top.sls': "base: {'*': [zone]}", 'pillar/zone.sls': `zone: ${ZONE}` });
  expect(await call('pillar.get', 'zone')).toEqual({ value: 'MARS', asked: 'x' });
});

it('a daemon looks a grain up once and tells the master, and a cached catalog hides no look-up', async () => {
  fleet.write({ 'salt/slow.sls': `${ZONE}: test.nop` });
  await fleet.startMaster();
  await fleet.startMinions({ web1: {}, fixed: { grains: { locale_info: { timezone: 'unknown' } } } });
  const apply = async (id) => nameOfOnlyState((await fleet.json('salt', id, 'state.apply', 'slow'))[id]);
  expect([await apply('fixed'), fleet.read('asked')]).toEqual(['unknown', undefined]);
  expect([await apply('web1'), await apply('web1'), fleet.read('asked')]).toEqual(['MARS', 'MARS', 'x']);
  expect(await fleet.json('salt', 'G@locale_info:timezone:MARS', 'test.ping')).toEqual({ web1: true });
  await fleet.salt('web1', 'saltutil.refresh_grains');
  expect(fleet.read('asked')).toBe('xx');
});
