import { ScratchRoot } from '../support/scratch-root';
import { APT_PROGRAMS, EMPTY_APT } from './packages';
import { changesOf, describeOnRoot, failed } from './stage';

const KEYSERVER = `require('http').createServer((_, answer) => answer.end(require('fs').readFileSync('/brine/salt/both.asc')))
  .listen(11371, '127.0.0.1', () => console.log('ready'))`;

const SET_UP = `${EMPTY_APT}
  publish; mkdir -p /brine/salt; rm -f /etc/apt/trusted.gpg /etc/apt/trusted.gpg.d/*
  for name in other signer; do gpg -q --batch --passphrase '' --quick-generate-key $name ed25519; done
  gpg -q -u signer --clearsign -o /srv/debs/InRelease /srv/debs/Release
  gpg -a --export signer | sed 's/$/\\r/' > /brine/salt/key.asc; gpg -a --export > /brine/salt/both.asc
  mkfifo /tmp/ready; node -e "${KEYSERVER}" > /tmp/ready 2>&1 & read line < /tmp/ready`;

let root;

const LISTS = '/etc/apt/sources.list.d';
const write = (path, text) => root.run('sh', '-c', 'printf %s "$2" > "$1"', 'sh', path, text);
const read = (path) => root.sh(`cat ${path}`);
const fingerprints = async (listing) => (await root.sh(`gpg --with-colons ${listing}`)).match(/(?<=^fpr:+)\w+/gm);
const quietly = (fun, name, more = '') => `pkgrepo.${fun} {name: "${name}", refresh: False, ${more}}`;

describeOnRoot('pkgrepo', [...APT_PROGRAMS, 'gpg'], () => {
  beforeAll(async () => {
    root = await ScratchRoot.create();
    await root.sh(SET_UP);
  });
  afterAll(() => root?.remove());
  beforeEach(() => root.sh(`rm -f /etc/apt/sources.list ${LISTS}/* /var/lib/apt/lists/_* /brine/grains`));

  test('apt accepts a repository once its key is in the keyring that the source names', async () => {
    const signedBy = (keyring, more = '') =>
      `pkgrepo.managed {name: "deb [signed-by=/etc/keys/${keyring}] file:/srv/debs ./", ${more}}`;
    const keyid = await fingerprints('-k signer');
    const armoured = signedBy('a.asc', 'key_url: salt://key.asc');
    const binary = signedBy('b.gpg', `key_text: ${JSON.stringify(await read('/brine/salt/key.asc'))}, aptkey: False`);
    expect(changesOf(await root.apply(signedBy('a.asc'), armoured, armoured, binary, binary))).toEqual([
      expect.stringContaining('but then apt-get update failed'),
      { keyid },
      {},
      expect.objectContaining({ keyid, signedby: { old: '/etc/keys/a.asc', new: '/etc/keys/b.gpg' } }),
      {},
    ]);
    expect(await fingerprints('--show-keys /etc/keys/a.asc')).toEqual(keyid);
  });

  test('of what a keyserver sends, only the key that was asked for is trusted, until its source goes', async () => {
    const [id] = await fingerprints('-k signer');
    const name = 'deb file:/srv/debs ./';
    const state = (keyid) => `pkgrepo.managed {name: ${name}, keyid: "${keyid}", keyserver: 127.0.0.1}`;
    expect(changesOf(await root.apply(state('DEADBEEF'), state(id.slice(-16)), state(`0x${id.slice(-8)}`)))).toEqual([
      '127.0.0.1 gave 0 keys with the ID DEADBEEF',
      { repo: name, keyid: [id] },
      {},
    ]);
    expect(await fingerprints('--show-keys /etc/apt/trusted.gpg.d/*')).toEqual([id]);
    expect(changesOf(await root.apply(quietly('absent', name, `keyid: "${id}"`)))).toEqual([{ repo: name, keyid: id }]);
    expect(await root.sh('ls /etc/apt/trusted.gpg.d')).toBe('');
  });

  test('only the lines of the source itself are edited', async () => {
    const kept = '# Mirrors\r\ndeb-src  file:/a   stable main\r\ndeb [ arch=arm64 ] file:/b stable main\r\n';
    await write('/etc/apt/sources.list', `${kept}# deb file:/a/ stable main\r\ndeb file:/c stable main extra\r\n`);
    await write(`${LISTS}/d.list`, 'deb file:/old stable main\n');
    const states = [
      quietly('managed', 'deb file:/a stable main', 'humanname: A, gpgcheck: 1, comments: [ours]'),
      quietly('managed', 'deb file:/b stable main', 'architectures: "amd64,i386", enabled: False'),
      quietly('absent', 'deb file:/c stable extra'),
      quietly('managed', 'deb file:/d stable main', `file: ${LISTS}/d.list, clean_file: True, dist: next`),
      quietly('managed', 'deb-src file:/d next main', `file: ${LISTS}/d.list`),
    ];
    const results = await root.apply(...states, ...states);
    expect(changesOf(results).slice(states.length)).toEqual(states.map(() => ({})));
    expect(results.flatMap(({ warnings = [] }) => warnings)).toEqual([]);
    expect(await read('/etc/apt/sources.list')).toBe(
      `${kept}deb file:/a stable main # ours\r\ndeb file:/c stable main\r\n# deb [arch=amd64,i386] file:/b stable main\r\n`,
    );
    expect(await read(`${LISTS}/d.list`)).toBe('deb file:/d next main\ndeb-src file:/d next main\n');
  });

  test('a deb822 stanza counts, and is either left intact or removed whole', async () => {
    const shared = '# Ours\nTypes: deb deb-src\nURIs: file:/a\nSuites: stable\n next\nComponents: main extra\n\n';
    await write(`${LISTS}/a.sources`, `${shared}types: deb\nuris: file:/b\nsuites: stable\ncomponents: main\n`);
    expect(
      await root.apply(
        quietly('managed', 'deb file:/a/ next main'),
        quietly('managed', 'deb [signed-by=/k.gpg] file:/a next main'),
        quietly('absent', 'deb file:/a next main extra'),
        quietly('absent', 'deb file:/b stable main'),
      ),
    ).toMatchObject([
      { comment: expect.stringContaining('already configured') },
      failed('never edited'),
      failed('never edited'),
      { result: true },
    ]);
    expect(await root.sh(`cat /etc/apt/sources.list ${LISTS}/* 2> /dev/null || true`)).toBe(shared);
  });

  test('what would break apt, or add a second source, is refused', async () => {
    const line = 'deb file:/a stable main';
    const refused = [
      [`${line}\\ndeb file:/b stable main`, '', 'not one line'],
      ['deb file:/a stable', '', 'either components or a slash'],
      [line, 'dist: "a\\ndeb file:/b b"', 'cannot stand'],
      [line, 'comments: "a\\ndeb file:/b b c"', 'line break'],
      [line, 'key_text: <html>', 'does not hold OpenPGP'],
      [line, 'key_url: salt://key.asc, aptkey: False', 'needs a signed-by'],
      [line, `file: ${LISTS}/a.sources`, 'deb822'],
      ['ppa:owner/name', '', 'only Ubuntu'],
    ];
    const results = await root.apply(...refused.map(([name, more]) => quietly('managed', name, more)));
    expect(results).toMatchObject(refused.map(([, , comment]) => failed(comment)));
    expect(await root.sh(`ls ${LISTS}; test ! -e /etc/apt/sources.list`)).toBe('');
  });

  test('a PPA is added by a stand-in for add-apt-repository, and found in what that writes', async () => {
    const stanza =
      'Types: deb\\nURIs: https://ppa.launchpadcontent.net/%s/ubuntu/\\nSuites: noble\\nComponents: main\\n';
    const program = '/usr/local/sbin/add-apt-repository';
    await write(program, `#!/bin/sh\n[ "$1" = -y ] && printf '${stanza}' "\${2#ppa:}" > ${LISTS}/ppa.sources`);
    await root.sh(`chmod +x ${program}; echo 'os: Ubuntu' > /brine/grains`);
    const states = ['managed', 'managed', 'absent'].map((fun) => quietly(fun, 'tools', 'ppa: owner/name'));
    expect(changesOf(await root.apply(...states))).toEqual([{ repo: 'ppa:owner/name' }, {}, { repo: 'tools' }]);
    expect(await root.sh(`ls ${LISTS}`)).toBe('');
  });

  test("only the settings that differ are edited in dnf's files", async () => {
    const other = '\n# About b\n[b]\nname = B\nbaseurl = file:///b\n';
    await root.sh("mkdir -p /etc/yum.repos.d; echo 'os_family: RedHat' > /brine/grains");
    await write(
      '/etc/yum.repos.d/all.repo',
      `[a]\nname = A\nbaseurl=file:///1\n  file:///2\n# why\ngpgcheck = True\n${other}`,
    );
    const states = [
      'pkgrepo.managed {name: a, mirrorlist: "file:///m?a=$b", gpgcheck: 1, enabled: False, priority: 5}',
      'pkgrepo.managed {name: c, humanname: C, baseurl: "file:///c\\n[d]", gpgkey: [k1, k2], comments: ours, key_url: x}',
      'pkgrepo.managed {name: b, baseurl: "file:///b"}',
    ];
    const changes = changesOf(await root.apply(...states, ...states, 'pkgrepo.managed {name: ../e, baseurl: x}'));
    expect(changes[0]).toMatchObject({ baseurl: { old: 'file:///1\nfile:///2', new: null } });
    expect(changes.slice(1)).toEqual([{ repo: 'c' }, {}, {}, {}, {}, expect.stringContaining("not a repository's ID")]);
    expect(await read('/etc/yum.repos.d/all.repo')).toBe(
      `[a]\nname = A\n# why\ngpgcheck = True\nmirrorlist=file:///m?a=$b\npriority=5\nenabled=0\n${other}`,
    );
    expect(await read('/etc/yum.repos.d/c.repo')).toBe(
      '[c]\nname=C\nbaseurl=file:///c\n  [d]\ngpgkey=k1\n  k2\nenabled=1\n# ours\n',
    );
    expect(await root.call('pkg.mod_repo', 'a', 'priority=6')).toEqual({ priority: { old: '5', new: '6' } });
    await root.apply('pkgrepo.absent {name: a}', 'pkgrepo.absent {name: c}');
    expect(await read('/etc/yum.repos.d/*')).toBe(other);
  });
});
