import { ScratchRoot } from '../support/scratch-root';
import { GEM_TOOLS, LIGHT_VENV, NPM_TOOLS, PIP_PROGRAMS, WHEEL_TOOLS } from './packages';
import { changesOf, describeOnRoot } from './stage';

const SET_UP = `${WHEEL_TOOLS} ${GEM_TOOLS} ${NPM_TOOLS}
  wheel app 1.0; wheel app 1.5; wheel app 2.0; wheel my_tool 1.0 'Requires-Dist: helper'; wheel helper 1.0
  ${LIGHT_VENV}; useradd -m owner; chown -hR owner /srv/venv
  gem_of app 1.2.3
  node_package @site/app 1.2.3 /srv/package; tar -C /srv -czf /srv/app.tgz package`;

let root;

const saying = (text) => expect.stringContaining(text);

describeOnRoot('the package managers of languages', [...PIP_PROGRAMS, 'gem', 'useradd'], () => {
  beforeAll(async () => {
    root = await ScratchRoot.create();
    await root.sh(SET_UP);
  });
  afterAll(() => root?.remove());

  test('pip takes a version that fits, and with upgrade the newest that does', async () => {
    const states = [
      'name: App==1.0',
      'pkgs: ["app >= 1, < 2", /srv/wheels/app-1.0-py3-none-any.whl]',
      'name: app<2, upgrade: True',
      'name: app<2, upgrade: True',
      'name: nowhere',
      'name: --user',
    ];
    expect(changesOf(await root.apply(...states.map((args) => `pip.installed {bin_env: /srv/venv, ${args}}`)))).toEqual(
      [
        { 'App==1.0': 'Installed' },
        {},
        { 'app==1.5': 'Installed' },
        {},
        saying('No matching distribution found for nowhere'),
        saying('cannot name a package'),
      ],
    );
  });

  test("requirements come from the roots with what they include, as the virtualenv's owner", async () => {
    root.write({
      'salt/site/all.txt': '\ufeff# Ours\r\n-r ../base.txt\r\nwindows-only ; sys_platform == "win32"\r\n',
      'salt/base.txt': 'My.Tool \\\n  >=1.0  # why\n',
    });
    const state = 'virtualenv.managed {name: /srv/venv, requirements: salt://site/all.txt, user: owner}';
    expect(changesOf(await root.apply(state))).toEqual([
      { packages: { new: ['helper==1.0', 'my_tool==1.0'], old: '' } },
    ]);
    expect(await root.predict(state)).toMatchObject([{ result: true }]);
    expect(await root.sh('stat -c %U /srv/venv/lib/*/site-packages/helper*')).toBe('owner\n');
    expect(await root.call('pip.list', 'hel', 'bin_env=/srv/venv')).toEqual({ helper: '1.0' });
  });

  test('clear leaves a folder that is no virtualenv alone', async () => {
    expect(changesOf(await root.apply('virtualenv.managed {name: /srv/wheels, clear: True}'))).toEqual([
      saying('is not a virtualenv'),
    ]);
  });

  test('npm installs globally from a file, and knows a range when it is met', async () => {
    const states = ['/srv/app.tgz', '@site/app@^1.1', '@site/app@^2', '--force'];
    expect(changesOf(await root.apply(...states.map((name) => `npm.installed {name: "${name}"}`)))).toEqual([
      { old: [], new: ['/srv/app.tgz'] },
      {},
      saying('ENOTCACHED'),
      saying('cannot name a package'),
    ]);
    expect(await root.call('npm.list')).toEqual({ '@site/app': { version: '1.2.3' } });
  });

  test('gem knows conditions, and the gems that are part of Ruby', async () => {
    expect(await root.call('gem.install', '/srv/gems/app-1.2.3.gem')).toContain('1 gem installed');
    expect(
      await root.predict(
        'gem.installed {name: app, version: "~> 1.1"}',
        'gem.installed {name: app, version: "~> 1.1.0"}',
        'gem.removed {name: json}',
        'gem.removed {name: app, gem_bin: /opt/nowhere/gem}',
      ),
    ).toMatchObject([{ result: true }, { result: null }, { result: false }, { result: true }]);
  });
});
