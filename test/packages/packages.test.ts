import fs from 'node:fs';
import path from 'node:path';
import { BRINE_VERSION } from '@brine/core';
import { writeDeb } from '../../deploy/package/deb';
import { packagesOf } from '../../deploy/package/packages';
import { writeRpm } from '../../deploy/package/rpm';
import { run } from '../../deploy/package/tools';
import { docPage, fileShownIn } from '../support/doc-page';
import { runProgram } from '../support/programs';
import { removeFolder, scratchFolder, writeFiles } from '../support/scratch';
import { reasonAgainstScratchRoot, SHARED } from '../support/scratch-root';
import { waitFor } from '../support/wait';
import { hostWithoutNode } from './hosts';

const reason = reasonAgainstScratchRoot(
  'dpkg',
  'dpkg-deb',
  'apt-get',
  'rpm',
  'rpmbuild',
  'systemctl',
  'systemd-analyze',
);
const NEXT_VERSION = '99.0.0';
const SALT_FILES = {
  'usr/bin/salt-call': 'Salt\n',
  'usr/lib/systemd/system/salt-minion.service': '[Service]\nExecStart=/bin/sleep 7777\n',
  'etc/salt/minion': 'master: 127.0.0.1\n',
};

/** The system's own packages are in dpkg's database, so rpm is told of them. */
const SYSTEM_RPM = `printf 'Name: system\\nVersion: 1\\nRelease: 1\\nSummary: s\\nLicense: s\\nBuildArch: noarch
Provides: /bin/sh coreutils grep libstdc++ glibc = 2.99\\n%%description\\n%%files\\n' > /tmp/system.spec
rpmbuild -bb --quiet -D '_topdir /tmp/rpm' /tmp/system.spec; rpm -i /tmp/rpm/RPMS/noarch/*`;

const TREE = {
  'salt/top.sls': "base: {'*': [hello]}",
  'salt/hello.sls': '/srv/{{ grains.id }}:\n  file.managed: [contents: {{ pillar.word }}]',
  'pillar/top.sls': "base: {'*': [word]}",
  'pillar/word.sls': 'word: hello',
  // It runs in a process that the daemon starts anew for each catalog, a delayed one too.
  'salt/_transforms/witness.mjs': `export default { stage: 'minion', consumes: ['test.configurable_test_state'], emits: ['test.configurable_test_state'],
    transform: (states) => ({ update: states.map((state) => ({ ...state, args: { comment: process.execPath } })) }) };`,
};

let folder;
const built = (pattern) =>
  fs.readdirSync(folder).flatMap((name) => (pattern.test(name) ? path.join(folder, name) : []));

/** Stand-ins for Salt's package and for Brine's next version, which differs only in the version that it reports. */
function writeOtherPackages() {
  const release = path.join(folder, `brine-${BRINE_VERSION}-1`);
  run('tar', '--extract', `--file=${built(/\.tar$/)[0]}`, `--directory=${folder}`);
  run('sed', '-i', `s/"${BRINE_VERSION}"/"${NEXT_VERSION}"/`, `${release}/lib/salt-minion.js`);
  fs.appendFileSync(`${release}/share/config/master`, '# A new remark.\n');
  const [next] = packagesOf(release, path.join(folder, 'next'));
  const root = path.join(folder, 'salt');
  writeFiles(root, SALT_FILES);
  const scripts = { installed: 'true', removed: 'true' };
  const salt = { name: 'salt-minion', summary: 's', description: 's', root, requires: [], conflicts: [], scripts };
  for (const write of [writeDeb, writeRpm]) {
    for (const each of [next, salt]) write(each, { version: NEXT_VERSION, revision: 1, isFast: true, folder });
  }
}

const json = async (host, command) => JSON.parse(await host.sh(`${command} --out=json`));
const answers = (host, command) => waitFor(command, async () => (await host.run('sh', '-c', command)).code === 0);
const daemonsOn = async (host) => (await host.run('pgrep', '-af', '^/opt/brine/')).stdout;

function writeMasterConfig(host) {
  host.write({
    ...TREE,
    'site.conf': `file_roots: {base: [${SHARED}/salt]}\npillar_roots: {base: [${SHARED}/pillar]}\n`,
  });
  return host.sh(`mkdir -p /etc/brine/master.d; cp ${SHARED}/site.conf /etc/brine/master.d
    echo 'interface: 127.0.0.1' >> /etc/brine/master`);
}

/** Starts a master and the minion db1 as the manual says, and applies the highstate. */
async function expectMainJobToRun(host) {
  await writeMasterConfig(host);
  await host.sh(`printf 'id: db1\\nmaster: 127.0.0.1\\nrecon_default: 100\\n' >> /etc/brine/minion
    echo "db1: $(brine-call --local key.public --out=newline_values_only)" | brine-key -y --import -
    for unit in brine-master.service brine-minion.service; do systemctl enable $unit; systemctl start $unit; done`);
  await answers(host, 'brine-salt db1 test.ping');
  await host.sh("brine-salt 'G@os:linux and not web*' state.apply");
  expect(await host.sh('cat /srv/db1')).toBe('hello\n');
}

(reason ? describe.skip : describe)(`the packages${reason ? ` (${reason})` : ''}`, () => {
  beforeAll(async () => {
    folder = scratchFolder();
    const finished = await runProgram('npm', ['run', '-s', 'package', '--', '--fast', '--out', folder]);
    expect(finished).toMatchObject({ code: 0, stderr: '' });
    writeOtherPackages();
  }, 240_000);
  afterAll(() => removeFolder(folder));

  describe.each([
    { kind: 'deb', setUp: '', install: 'dpkg --force-confold -i', remove: 'dpkg -r', verify: 'dpkg -V' },
    { kind: 'rpm', setUp: SYSTEM_RPM, install: 'rpm -U', remove: 'rpm -e', verify: 'rpm -V' },
  ])('as .$kind', ({ kind, setUp, install, remove, verify }) => {
    const file = (name, version) => `${SHARED}/${name}[-_]${version}-1*.${kind}`;
    let host;
    beforeAll(async () => {
      host = await hostWithoutNode(built(new RegExp(`\\.${kind}$`)));
      await host.sh(`${setUp}\n${install} ${file('salt-minion', NEXT_VERSION)}`);
    });
    afterAll(() => host.remove());

    test('install beside Salt, start nothing, and then run the main job with no Node on the host', async () => {
      await host.sh(`${install} ${file('brine', BRINE_VERSION)}; ${verify} brine salt-minion`);
      expect((await host.run('which', 'node')).code).toBe(1);
      expect(await daemonsOn(host)).toBe('');
      expect(
        await host.sh('systemd-analyze verify brine-master.service brine-minion.service brine-api.service 2>&1'),
      ).toBe('');

      await expectMainJobToRun(host);
      expect((await host.sh('ss -Hltn')).match(/(?<=127\.0\.0\.1:)\d+/g).sort()).toEqual(['4525', '4526']);
      const ofSalt = await host.sh(
        "find /.written /run -path '*salt*' ! -type d ! -path '*/opt/brine/*' ! -path '*/dpkg/*' ! -name brine-salt",
      );
      expect(ofSalt.match(/(?<=^\/\.written\/).+|^\/run.+/gm).sort()).toEqual(Object.keys(SALT_FILES).sort());
    });

    test('the API has a unit, and a port of its own', async () => {
      host.write({
        'api.conf': `rest_cherrypy: {host: 127.0.0.1, disable_ssl: True}\nnetapi_enable_clients: [local]`,
        'ask.cjs': `fetch('http://127.0.0.1:8020/console/').then((page) => page.text()).then(console.log)`,
      });
      await host.sh(
        `cp ${SHARED}/api.conf /etc/brine/master.d; systemctl enable brine-api.service; systemctl start brine-api.service`,
      );
      const ask = `/opt/brine/current/node ${SHARED}/ask.cjs`;
      await answers(host, ask);
      expect(await host.sh(ask)).toMatch(/^<!doctype html>/i);
    });

    test('a minion that one of its own states upgrades goes on with its own files, returns, and then restarts', async () => {
      host.write({
        // As if another upgrade followed at once, after which only its use keeps the old release.
        activate: fs.readFileSync('deploy/package/scripts/activate.sh', 'utf8'),
        'salt/upgrade.sls': `upgrade:
  cmd.run:
    - name: ${install} ${file('brine', NEXT_VERSION)} && sh -e ${SHARED}/activate
    - delayed_render: [block: after]
#!delayed_block after
after: test.configurable_test_state
#!end_delayed_block`,
      });
      await host.sh('mkdir /opt/brine/releases/unused');
      const kept = 'cat /etc/brine/master /etc/brine/minion /etc/brine/pki/*/*; brine-key -P';
      const [before, oldNode] = [await host.sh(kept), await host.sh('realpath /opt/brine/current/node')];
      const [jid] = /\d{20}/.exec(await host.sh('brine-salt db1 state.apply upgrade --async'));
      await answers(host, `brine-salt db1 grains.get brineversion | grep -q ${NEXT_VERSION}`);

      expect(Object.values((await json(host, `brine-run jobs.lookup_jid ${jid}`)).db1)).toMatchObject([
        { result: true, __id__: 'upgrade' },
        { result: true, comment: oldNode.trim() },
      ]);
      expect(await daemonsOn(host)).not.toContain(oldNode.trim());
      expect(await host.sh('ls /opt/brine/releases')).not.toContain('unused');
      expect(await host.sh(kept)).toBe(before);
      expect(await host.sh('brine-run jobs.list_jobs')).toContain('G@os:linux and not web*');
    });

    test("Salt's names are refused while Salt is there, and then stand for Brine's", async () => {
      const installNames = `${install} ${file('brine-salt-names', BRINE_VERSION)}`;
      await expect(host.sh(installNames)).rejects.toThrow(/conflicts with/);
      await host.sh(`${remove} salt-minion; ${installNames}`);
      expect(await json(host, 'salt db1 test.ping')).toEqual({ db1: true });
      expect(await json(host, 'salt-call pillar.get word')).toEqual({ local: 'hello' });
      expect(await host.sh('realpath -e /usr/lib/systemd/system/salt-*')).toMatch(
        /brine-api.*brine-master.*brine-minion/s,
      );
    });

    test('removal stops the daemons, and leaves only config, keys, the store and logs', async () => {
      await host.sh(`systemctl enable brine-api.service; ${remove} brine-salt-names brine`);
      await waitFor('the daemons to end', async () => (await daemonsOn(host)) === '');
      expect(
        await host.sh("find /opt /usr/bin /usr/lib/systemd /etc/systemd -name '*brine*' -o -lname '*brine*'"),
      ).toBe('');
      await host.sh('ls /etc/brine/pki/master/brine-master.key /var/lib/brine/master/brine/store.sqlite');
    });
  });

  test("dpkg installs into another root and purges it, and leaves the host's own Brine alone", async () => {
    const host = await hostWithoutNode(built(new RegExp(`brine_${BRINE_VERSION}`)));
    const dpkg = 'dpkg --root=/tmp/image --force-script-chrootless --force-depends';
    try {
      await host.sh(`mkdir -p /opt/brine/releases/own /tmp/image/var/lib/dpkg; ${dpkg} -i ${SHARED}/*.deb`);
      expect(await host.sh('/tmp/image/usr/bin/brine-salt --version')).toContain(`Brine ${BRINE_VERSION}`);
      await host.sh(`${dpkg} -P brine`);
      expect(await host.sh("find /tmp/image -name '*brine*'; find /opt/brine -mindepth 2")).toBe(
        '/opt/brine/releases/own\n',
      );
      expect(await host.sh('cat /run/calls')).toMatch(/^--quiet --root=\/tmp\/image\/ disable .*\n$/);
    } finally {
      await host.remove();
    }
  });

  // Salt is not at hand, so Brine applies these states here, with Salt's config folder.
  test('the states in deploy/migration enrol a minion that stands by, and remove it without a trace', async () => {
    const host = await hostWithoutNode(built(new RegExp(`\\.tar$|brine_${BRINE_VERSION}`)));
    const finger = Array(32).fill('ab').join(':');
    const pillar = {
      master: '127.0.0.1',
      master_finger: finger,
      drop_settings: ['file_client', 'file_roots'],
      keep_grains: ['kernel'],
    };
    const apply = (sls, brine) =>
      host.run('/tmp/old/bin/brine-call', '-c', '/etc/salt', 'state.apply', sls, `pillar=${JSON.stringify({ brine })}`);
    const settings = async () => (await json(host, 'brine-call --local config.items')).local;
    const listing =
      "find /etc /opt /usr/bin /usr/lib/systemd /var/lib /var/log -xdev -name '*brine*'; cat /etc/salt/minion*/*";
    try {
      host.write({
        'etc/minion': `{id: '007', file_client: local, root_dir: /tmp/own, file_roots: {base: [/tmp/old/share/migration]}}`,
        'etc/minion.d/site.conf': `grains: {os: Ours, ports: {80: http}}\napp.note: '{{ a }}: b'\nsudo_user: ''
startup_states: highstate\nschedule: {daily: {function: test.ping, days: 1}}`,
      });
      await host.sh(`cd ${SHARED}; cp -r etc /etc/salt; mv *.deb brine.deb
        mkdir /tmp/old; tar -xf *.tar -C /tmp/old --strip-components=1`);
      const packages = { [(await host.sh('dpkg --print-architecture')).trim()]: `${SHARED}/brine.deb` };
      const before = await host.sh(listing);

      expect((await apply('brine.enrol', { master: '127.0.0.1' })).stdout).toContain('the pillar must hold');
      const refused = await apply('brine.enrol', { ...pillar, packages, settings: { sudo_user: 'ops' } });
      expect(refused).toMatchObject({ code: 1, stdout: expect.stringContaining("'sudo_user' limits what may run") });
      expect(await daemonsOn(host)).toBe('');

      expect(await apply('brine.enrol', { ...pillar, packages })).toMatchObject({ code: 0 });
      await waitFor('the minion', async () => (await daemonsOn(host)).includes('brine-minion'));
      expect(await settings()).toMatchObject({
        id: '007',
        master_finger: finger,
        'app.note': '{{ a }}: b',
        test: true,
        startup_states: '',
        schedule: { enabled: false },
        root_dir: '/',
      });
      expect(await host.sh('cat /etc/brine/grains')).toBe('kernel: Linux\nos: Ours\nports:\n  80: http\n');

      expect(await apply('brine.enrol', { ...pillar, in_charge: true })).toMatchObject({ code: 0 });
      expect(await settings()).toMatchObject({
        test: false,
        startup_states: 'highstate',
        schedule: { daily: { days: 1 } },
      });

      expect(await apply('brine.remove', pillar)).toMatchObject({ code: 0 });
      expect(await host.sh(listing)).toBe(before);
    } finally {
      await host.remove();
    }
  }, 180_000);

  test('the tarball runs wherever it is unpacked, and installs as the manual says', async () => {
    const host = await hostWithoutNode(built(/\.tar$/));
    try {
      await host.sh(`mkdir '/tmp/any where'; tar -xf ${SHARED}/*.tar -C '/tmp/any where'`);
      const asNobody = 'setpriv --reuid=65534 --regid=65534 --clear-groups';
      expect(await host.sh(`${asNobody} /tmp/any*/*/bin/brine-salt --version`)).toContain(`Brine ${BRINE_VERSION}`);

      const steps = fileShownIn(docPage('operating.md'), 'brine-VERSION-linux-x64.tar.gz');
      await host.sh(
        `cd ${SHARED}\n${steps.replace(/brine-\S+\.tar\.gz/, '*.tar').replaceAll('VERSION', `${BRINE_VERSION}-1`)}`,
      );
      await expectMainJobToRun(host);

      await host.sh("printf 'ret_port: 4506\\ncachedir: /var/cache/salt/master\\n' >> /etc/brine/master");
      const report = await host.sh('brine-master --check-config');
      expect(report.match(/\w+(?=' is Salt's own)/g).sort()).toEqual(['cachedir', 'ret_port']);
    } finally {
      await host.remove();
    }
  });
});
