import { builtCommands } from '../support/programs';
import { ScratchRoot } from '../support/scratch-root';
import { APT_PROGRAMS, APT_REPOSITORY, DEB_TOOLS } from './packages';
import { changesOf, describeOnRoot, failed } from './stage';

const SET_UP = `${APT_REPOSITORY}
  deb orphan 1.0 'Depends: parent'; postinst='test -e /tmp/mended' deb fragile 1.0
  arch=i386 deb foreign 1.0; dpkg --add-architecture i386
  publish
  deb loose 1.0 'Depends: lib'; mkdir /brine/salt; mv /srv/debs/loose* /brine/salt/loose.deb
  echo 'APT::Update::Pre-Invoke {"echo >> /tmp/refreshes";};' > /etc/apt/apt.conf.d/count`;

let root;

const right = { result: true, changes: {} };
const moved = (old, now) => ({ old, new: now });
const refreshes = async () => (await root.sh('touch /tmp/refreshes; cat /tmp/refreshes; rm /tmp/refreshes')).length;

/** The changes of one state, which a dry run must have predicted. */
async function converge(state) {
  const [predicted] = await root.predict(state);
  const [changes] = changesOf(await root.apply(state));
  expect(predicted).toMatchObject({ result: null, presult: true });
  expect(predicted.pchanges).toEqual(changes);
  return changes;
}

describeOnRoot('pkg with apt', APT_PROGRAMS, () => {
  beforeAll(async () => {
    root = await ScratchRoot.create();
    await root.sh(SET_UP);
  });
  afterAll(() => root?.remove());

  test('what cannot be installed is predicted to fail, after one refresh', async () => {
    const refused = {
      '{name: nowhere}': 'No repository has nowhere',
      '{name: ap.}': 'No repository has ap.',
      '{name: app+}': 'No repository has app+',
      '{name: app-}': 'not the name of a package',
      '{name: "-oDPkg::Pre-Invoke::=id"}': 'not the name of a package',
      '{name: "app; id"}': 'not the name of a package',
      '{name: app, version: ">2.0-1"}': 'available: 2.0-1, 1.5-1, 1.0-1',
      '{name: app, version: "=>1"}': 'neither a version nor conditions',
      '{name: app, fromrepo: unknown}': "'unknown' is invalid",
      '{name: orphan}': 'Depends: parent',
      '{name: mailer, hold: True}': 'virtual package',
      '{sources: [other: salt://loose.deb]}': 'holds the package loose, not other',
    };
    const results = await root.predict(...Object.keys(refused).map((args) => `pkg.installed ${args}`));
    expect(results).toMatchObject(Object.values(refused).map(failed));
    expect(await refreshes()).toBe(1);
  });

  test('an unknown package may come from a repository that a file state adds', async () => {
    const results = await root.predict(
      'file.managed {name: /etc/motd.new}',
      'pkg.installed {name: nowhere}',
      'file.managed {name: /etc/apt/sources.list.d/more.list}',
      'pkg.installed {name: nowhere}',
    );
    expect([results[1], results[3]]).toMatchObject([failed('nowhere'), { result: null, presult: null }]);
  });

  test('a version is chosen by its conditions, and dependencies are predicted', async () => {
    expect(await converge('pkg.installed {name: app, version: ">=1.0,<2", install_recommends: False}')).toEqual({
      app: moved('', '1.5-1'),
      lib: moved('', '1:3.0-1'),
    });
  });

  test('what is installed needs no refresh', async () => {
    await refreshes();
    const states = [
      '{pkgs: [app: 1.5*, lib: 3.0-1, "lib:all"]}',
      '{name: app=1.5-1}',
      '{name: app, version: 1.0-1, allow_updates: True, refresh: True}',
      '{name: lib, version: "", hold: False}',
      '{name: extra, only_upgrade: True}',
      '{pkgs: []}',
    ];
    const results = await root.apply(...states.map((args) => `pkg.installed ${args}`));
    expect(changesOf(results)).toEqual(states.map(() => ({})));
    expect(await refreshes()).toBe(0);
  });

  test('a downgrade keeps an edited config file, and takes a hold', async () => {
    await root.sh('echo mine > /etc/app.conf');
    expect(await converge('pkg.installed {name: app, version: 1.0*, hold: True}')).toEqual({
      app: moved('1.5-1\ninstall', '1.0-1\nhold'),
    });
    expect(await root.sh('cat /etc/app.conf')).toBe('mine\n');
  });

  test('a hold keeps a package from upgrades and removal, and outlasts a change of version', async () => {
    expect(
      await root.apply(
        'pkg.uptodate {}',
        'pkg.removed {name: app}',
        'pkg.latest {name: app, update_holds: False}',
        'pkg.installed {name: app, version: 1.5-1}',
        'pkg.held {name: app}',
        'pkg.unheld {all: True}',
      ),
    ).toMatchObject([
      right,
      failed('Held packages'),
      failed('update_holds'),
      { result: true, changes: { app: moved('1.0-1', '1.5-1') } },
      { comment: 'No changes made' },
      { changes: { app: { changes: moved('hold', 'install') } } },
    ]);
  });

  test('the index is refreshed once a run, and again when asked for or when the repositories change', async () => {
    await refreshes();
    const results = await root.apply(
      'pkg.latest {name: app}',
      'pkg.latest {pkgs: [app, lib]}',
      'pkg.latest {name: lib, refresh: True}',
      'pkg.latest {name: app, refresh: True}',
      'file.managed {name: /etc/apt/sources.list.d/more.list}',
      'pkg.latest {name: app}',
    );
    expect(changesOf(results).slice(0, 4)).toEqual([{ app: moved('1.5-1', '2.0-1') }, {}, {}, {}]);
    expect(await refreshes()).toBe(3);
  });

  test('a virtual name is met by its provider, and a real one is not', async () => {
    const states = ['mailer', 'mailer', 'extra', 'foreign:i386', 'foreign:i386'];
    expect(changesOf(await root.apply(...states.map((name) => `pkg.installed {name: "${name}"}`)))).toEqual([
      { postie: moved('', '1.0') },
      {},
      { extra: moved('', '1.0') },
      { 'foreign:i386': moved('', '1.0') },
      {},
    ]);
  });

  test('a package comes from a file, and can be installed again', async () => {
    const state = 'pkg.installed {sources: [loose: salt://loose.deb]}';
    expect(await converge(state)).toEqual({ loose: moved('', '1.0') });
    const results = await root.apply(state, 'pkg.installed {name: lib, reinstall: True}');
    expect(changesOf(results)).toEqual([{}, { lib: moved('1:3.0-1', '1:3.0-1') }]);
  });

  test('a package whose script fails is reported, and finished later', async () => {
    const state = 'pkg.installed {name: fragile}';
    expect(await root.apply(state, 'file.managed {name: /tmp/mended}', state)).toMatchObject([
      failed('post-installation script'),
      { result: true },
      { result: true, changes: { fragile: moved('', '1.0') } },
    ]);
  });

  test('a removal takes what depends on it, and a purge what a removal left', async () => {
    expect(Object.keys(await converge('pkg.removed {pkgs: [li*, extra: "2.0", nowhere]}'))).toEqual([
      'app',
      'lib',
      'loose',
    ]);
    expect(await converge('pkg.purged {pkgs: [app, extra]}')).toEqual({
      removed: { app: moved('2.0-1', '') },
      installed: { extra: moved('1.0', '') },
    });
  });

  test('it waits for the lock that another apt holds', async () => {
    const blocker = 'touch /tmp/locked; until grep -qs waiting /tmp/said; do sleep 0.05; done';
    const said = await root.sh(`${DEB_TOOLS}
      postinst='${blocker}' deb slow 1.0; dpkg -i /srv/debs/slow* > /dev/null &
      until [ -e /tmp/locked ]; do sleep 0.05; done
      ${builtCommands}/salt-call -c /brine --out=json pkg.install lib 2> /tmp/said`);
    expect(JSON.parse(said).local.lib).toEqual(moved('', '1:3.0-1'));
  });

  test('the functions answer in the shapes of Salt', async () => {
    const calls = [
      ['pkg.install, m_name: app, version: 1.0-1, install_recommends: False', { app: moved('', '1.0-1') }],
      ['pkg.list_upgrades', { app: '2.0-1' }],
      ['pkg.upgrade_available, m_name: app', true],
      ['pkg.latest_version, args: [app, lib, nowhere]', { app: '2.0-1', lib: '', nowhere: '' }],
      ['pkg.owner, args: [/etc/app.conf, /etc/none]', { '/etc/app.conf': 'app', '/etc/none': '' }],
      ['pkg.file_list, args: [app]', { errors: [], files: ['/.', '/etc', '/etc/app.conf'] }],
      ['pkg.upgrade', { app: moved('1.0-1', '2.0-1') }],
      ['pkg.hold, m_name: app', { app: expect.objectContaining({ changes: moved('install', 'hold') }) }],
      ['pkg.list_holds', ['app']],
      ['pkg.remove, m_name: "postie,slow"', { postie: moved('1.0', ''), slow: moved('1.0', '') }],
      ['pkg.list_pkgs', { app: '2.0-1', base: '1.0', lib: '1:3.0-1', fragile: '1.0', 'foreign:i386': '1.0' }],
      ['pkg.refresh_db', expect.objectContaining({ 'file:/srv/debs ./ Release': true })],
    ];
    const results = await root.apply(...calls.map(([call]) => `module.run {name: ${call}}`));
    expect(changesOf(results)).toEqual(calls.map(([, ret]) => ({ ret })));
  });

  test('another package manager is named as such', async () => {
    root.write({ grains: 'os_family: Arch' });
    expect(await root.apply('pkg.installed {name: app}')).toMatchObject([failed('the Arch family uses none')]);
  });
});
