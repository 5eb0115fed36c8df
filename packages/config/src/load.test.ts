import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { existsSync, symlinkSync } from 'node:fs';
import { hostname, tmpdir, userInfo } from 'node:os';
import { dirname, join } from 'node:path';
import { BrineError, describeError, dict } from '@brine/core';
import { cacheMinionId, loadClientConfig, loadMasterConfig, loadMinionConfig, minionIdSchema } from '.';
import { idFromHostName } from './minion-id';

let dir;

beforeEach(() => (dir = realpathSync(mkdtempSync(join(tmpdir(), 'brine-config-')))));
afterEach(() => rmSync(dir, { recursive: true }));

function write(files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), text);
  }
  return dir;
}

const master = (text) => loadMasterConfig(write({ master: text }));
const minion = (text, files = {}) => loadMinionConfig(write({ minion: `${text}\nroot_dir: ${dir}/root\n`, ...files }));
const relative = (text) => text.replaceAll(`${dir}/`, '');

function faultOf(load) {
  try {
    load();
  } catch (error) {
    if (error instanceof BrineError) return relative(describeError(error));
    throw error;
  }
  throw new Error('it loaded');
}

describe('files', () => {
  test("an empty folder gives Salt's defaults", () => {
    const { settings, report } = loadMasterConfig(dir);
    expect(settings).toMatchObject({ interface: '0.0.0.0', ret_port: 4506, publish_port: 4505, auto_accept: false });
    expect(settings).toMatchObject({ pki_dir: '/etc/salt/pki/master', log_level_logfile: 'warn', user: undefined });
    expect(report).toEqual({ warnings: [], fatal: [] });
  });

  test('a folder that is missing, or is a file, is an error', () => {
    expect(faultOf(() => loadMasterConfig(`${dir}/no`))).toBe(
      'cannot read the config folder no: no such file or directory',
    );
    expect(faultOf(() => loadClientConfig(`${write({ master: '' })}/master`))).toMatch(/not a directory$/);
  });

  test('a file that is there but cannot be read is an error', () => {
    expect(faultOf(() => loadMasterConfig(write({ 'master.d/a.conf/x': '' })))).toMatch(/^cannot read master.d.a.conf/);
    symlinkSync('gone', join(dir, 'minion'));
    expect(faultOf(() => loadMinionConfig(dir))).toBe('cannot read minion: it is a link to nothing');
  });

  test('drop-ins merge with each other in order, and replace what the main file says', () => {
    const { settings } = loadMasterConfig(
      write({
        master: 'timeout: 1\nret_port: 1\nfile_roots: {main: [/main]}',
        'master.d/10.conf': 'timeout: 2\nfile_roots: {base: [/a, /b]}',
        'master.d/9.conf': 'timeout: 3\nfile_roots: {base: [/b, /c], dev: [/d]}',
        'master.d/.#9.conf': '[',
        'master.d/9.conf.bak': '[',
      }),
    );
    expect(settings).toMatchObject({ timeout: 3, ret_port: 1 });
    expect(Object.fromEntries(settings.file_roots)).toEqual({ base: ['/a', '/b', '/c'], dev: ['/d'] });
  });

  test('an include outranks the drop-ins and the file that names it', () => {
    const { settings, report } = loadMasterConfig(
      write({
        master: 'include: [site/*/a, absent]\ndefault_include: other/*',
        'master.d/a.conf': 'auto_accept: True',
        'other/a': 'timeout: 1\nworker_threads: 7',
        'site/x/a': 'timeout: 2\nret_port: 2\ninclude: ../b',
        'site/b': 'ret_port: 3',
      }),
    );
    expect(settings).toMatchObject({ timeout: 2, ret_port: 3, worker_threads: 7, auto_accept: false });
    expect(report.warnings.map(relative)).toEqual(["master:1: the include 'absent' matches no file"]);
  });

  test('a circle of includes is named', () => {
    expect(faultOf(() => loadMasterConfig(write({ master: 'include: a', a: '\ninclude: master' })))).toBe(
      'a:2:1: the includes form a circle: master -> a -> master',
    );
  });

  test('a BOM, CRLF and a setting with no value change nothing', () => {
    expect(master('\ufefftimeout: 9\r\nuser:\r\nfile_roots:\r\n').settings).toEqual(master('timeout: 9').settings);
  });
});

describe('bad values', () => {
  test.each([
    ['\nret_port: http', "master:2:1: bad value for 'ret_port': expected a number, but found 'http'"],
    ['ret_port: 70000', "master:1:1: bad value for 'ret_port': expected at most 65535, but found 70000"],
    ['auto_accept: "no"', "master:1:1: bad value for 'auto_accept': expected True or False, but found 'no'"],
    ['file_roots:\n  base:\n    - /a\n    - {}', "master:4:7: bad value for 'file_roots:base:1': expected text"],
    ['log_level: loud', "master:1:1: bad value for 'log_level': expected one of all, garbage"],
    ['include: {a: b}', "master:1:1: 'include' must be a path or a list of paths"],
    ['# note\nauto_accept:True', "master:2:1: expected lines such as 'name: value', but the file holds a str"],
    ['timeout: 1\n  user: root', 'master:2:'],
  ])('%j', (text, start) => {
    expect(faultOf(() => master(text)).slice(0, start.length)).toBe(start);
  });

  test('the fault is placed in the file that is in force', () => {
    write({ master: 'timeout: 1', 'master.d/a.conf': 'timeout: 2', 'master.d/b.conf': '\n\ntimeout: soon' });
    expect(faultOf(() => loadClientConfig(dir))).toMatch(/^master.d\/b.conf:3:1: /);
  });
});

describe('settings', () => {
  test('root_dir moves every written path, once, and the client finds the same socket', () => {
    const { settings } = master('root_dir: /r/\ncachedir: /r/cache\npidfile: pid\npki_dir: /rest');
    expect(settings).toMatchObject({ cachedir: '/r/cache', pidfile: '/r/pid', pki_dir: '/r/rest' });
    expect(settings).toMatchObject({ log_file: '/r/var/log/salt/master', sock_dir: '/r/var/run/salt/master' });
    expect(loadClientConfig(dir).sock_dir).toBe(settings.sock_dir);
  });

  test('state_queue may be a number', () => {
    expect([0, 3].map((length) => minion(`state_queue: ${length}`).settings.state_queue)).toEqual([false, true]);
  });

  test('old names count unless the new one is set', () => {
    expect(master('keep_jobs: 0.5').settings.keep_jobs_seconds).toBe(1800);
    expect(master('keep_jobs: 2\nkeep_jobs_seconds: 60.0').settings.keep_jobs_seconds).toBe(60);
    expect(minion('environment: dev').opts.get('saltenv')).toBe('dev');
    expect(minion('environment: dev\nsaltenv: prod').settings.saltenv).toBe('prod');
  });

  test("log levels have Salt's names, and syslog falls back to the default file with a warning", () => {
    const { settings, report } = master('log_level: CRITICAL\nlog_file: udp://loghost:514');
    expect(settings).toMatchObject({ log_level: 'fatal', log_level_logfile: 'fatal' });
    expect(settings.log_file).toBe('/var/log/salt/master');
    expect(report.warnings).toEqual([expect.stringContaining('syslog')]);
  });

  test.each([
    ['salt.example.com', 'salt.example.com', 99],
    ['10.0.0.1:4600', '10.0.0.1', 4600],
    ['[only]', 'only', 99],
    ['fd00::1', 'fd00::1', 99],
    ['"[fd00::1]:4600"', 'fd00::1', 4600],
  ])('master: %s', (written, host, port) => {
    const { settings, report } = minion(`master: ${written}\nmaster_port: 99`);
    expect([settings.masters[0].host, settings.master_port, report.fatal]).toEqual([host, port, []]);
  });

  test.each(['a,b', 'a:0', 'a:70000', 'tcp://a', '[]'])('master: %s is refused', (written) => {
    expect(faultOf(() => minion(`master: ${written}`))).toMatch(/^minion:1:1: bad value for 'master'/);
  });

  describe('a list of masters', () => {
    const listed = 'master:\n  - a\n  - b:4606\n  - fd00::1\n  - "[fd00::2]:4706"\n';
    const portsOf = (text) => minion(text).settings.masters.map(({ host, port, keyPort }) => [host, port, keyPort]);

    test('has the key port of an entry with its own port just below that', () => {
      expect(portsOf(listed)).toEqual([
        ['a', 4506, 4505],
        ['b', 4606, 4605],
        ['fd00::1', 4506, 4505],
        ['fd00::2', 4706, 4705],
      ]);
    });

    test('has one key port if that is written, or if there is one master', () => {
      expect(portsOf('master: [a, b:4606]\npublish_port: 7\nmaster_port: 9')).toEqual([
        ['a', 9, 7],
        ['b', 4606, 7],
      ]);
      expect(portsOf('master: [b:4606]')).toEqual([['b', 4606, 4505]]);
    });

    test.each(['', 'master_type: str', 'master_type: failover'])('needs no warning with %j', (type) => {
      const { report, opts } = minion(listed + type);
      expect(report).toEqual({ warnings: [], fatal: [] });
      expect([opts.get('master'), opts.get('master_list')]).toEqual([
        'a',
        ['a', 'b:4606', 'fd00::1', '[fd00::2]:4706'],
      ]);
    });

    test.each(['random_master', 'master_shuffle'])('is shuffled by %s', (name) => {
      expect([listed, `${listed}${name}: True`].map((text) => minion(text).settings.random_master)).toEqual([
        false,
        true,
      ]);
    });

    test('names the entry that is no address', () => {
      expect(faultOf(() => minion('master:\n  - a\n  - b c'))).toMatch(
        /^minion:3:\d+: bad value for 'master:1': .*'b c'/,
      );
    });
  });

  test('the grains setting replaces whole grains of the grains file', () => {
    const { settings } = minion('grains: {site: {rack: 2}}', { grains: 'site: {room: a}\nrole: web' });
    expect(settings.grains).toEqual(dict({ site: dict({ rack: 2 }), role: 'web' }));
    expect(faultOf(() => minion('', { grains: '- web' }))).toMatch(/^grains:1:1: /);
  });

  test("opts hold a site's keys, overrides and defaults, but only the tree settings that were written", () => {
    write({ minion: 'id: a\nshop: {port: 1}\nstate_top: main.sls\ntest: False' });
    const { opts } = loadMinionConfig(dir, dict({ test: true, __cli: 'salt-call' }));
    expect(Object.fromEntries(opts)).toMatchObject({
      ...{ id: 'a', shop: dict({ port: 1 }), state_top: 'main.sls', test: true, __cli: 'salt-call', saltenv: null },
      ...{ config_dir: dir, conf_file: `${dir}/minion`, renderer: 'jinja|yaml', user: userInfo().username },
    });
    expect(['state_auto_order', 'file_roots', 'jinja_env'].filter((name) => opts.has(name))).toEqual([]);
  });
});

describe('the minion id', () => {
  test('comes from the setting, then minion_id, then the host', () => {
    expect(minion('').settings.id).toBe(hostname());
    expect(minion('', { 'root/etc/salt/minion_id': 'cached' }).settings.id).toBe('cached');
    expect(minion('', { minion_id: '\ufeffweb1 \r\nmore\r\n' }).settings.id).toBe('web1');
    expect(minion('minion_id_caching: False').settings.id).toBe(hostname());
    expect(minion('id: 1234').settings.id).toBe('1234');
  });

  test('is cached under root_dir, only when it came from the host', () => {
    const cache = `${dir}/root/etc/salt/minion_id`;
    cacheMinionId(minion('id: a').settings);
    expect(existsSync(cache)).toBe(false);
    cacheMinionId(minion('append_domain: example.com').settings);
    expect(readFileSync(cache, 'utf8')).toBe(`${hostname()}\n`);
  });

  test.each([
    ['a', 'a.example.com'],
    ['a.example.com', 'a.example.com'],
    ['a.', 'a.'],
    ['10.0.0.1', '10.0.0.1'],
  ])('append_domain makes %s into %s', (id, whole) => {
    expect(minion(`id: ${id}\nappend_domain: example.com`).settings.id).toBe(whole);
  });

  test("can be the host's name in lower case, or without its domain", () => {
    const idWith = (minion_id_lowercase, minion_id_remove_domain) =>
      idFromHostName('Web1.Lab.example', { minion_id_lowercase, minion_id_remove_domain });
    expect([idWith(true, false), idWith(false, true)]).toEqual(['web1.lab.example', 'Web1']);
    expect([idWith(false, 'EXAMPLE'), idWith(false, 'other')]).toEqual(['Web1.Lab', 'Web1.Lab.example']);
  });

  test.each(['', 'a/b', 'a\\b', 'a\0', 'a\n', '\x1b[2J', 'a\u202e', '..', 'a'.repeat(256)])('cannot be %j', (id) => {
    expect(minionIdSchema.safeParse(id).success).toBe(false);
  });

  test('is checked wherever it is written', () => {
    expect(faultOf(() => minion('id: a/b'))).toMatch(/^minion:1:1: .*slash/);
    expect(faultOf(() => minion('id: 1.10'))).toMatch(/^minion:1:1: .*expected text/);
    expect(faultOf(() => minion('', { minion_id: 'a/b' }))).toMatch(/^minion_id:1: .*slash/);
  });
});

describe('the report', () => {
  const namesOf = (messages) => messages.map((message) => /^\S+ '[^']+'/.exec(relative(message))[0]);

  test('names every fatal setting at once, where it is in force', () => {
    const { report } = loadMasterConfig(
      write({
        master: 'open_mode: True\nfileserver_backend: [roots, s3fs]\npeer: {a: [b]}\next_pillar: [{vault: {}}]',
        'master.d/acl.conf': '\npublisher_acl: {fred: [.*]}\npeer: {}',
      }),
    );
    expect(namesOf(report.fatal)).toEqual([
      "master:2: 'fileserver_backend'",
      "master:1: 'open_mode'",
      "master:4: 'ext_pillar'",
      "master.d/acl.conf:2: 'publisher_acl'",
    ]);
    expect(namesOf(minion('master: [a, b]\nmaster_type: disable').report.fatal)).toEqual(["minion:2: 'master_type'"]);
  });

  test('says nothing of a setting that asks for nothing', () => {
    const silent = { warnings: [], fatal: [] };
    expect(master('open_mode: False\npeer:\nfileserver_backend: [roots]\nreactor: []').report).toEqual(silent);
    expect(minion('master_type: str\nschedule: {__mine_interval: {minutes: 60}}').report).toEqual(silent);
    expect(minion('master_type: disable\nfile_client: local').report).toEqual(silent);
  });

  test('warns once of each setting that is harmless, not run or unknown', () => {
    const files = { master: 'zmq_backlog: 1\nengines: [a]\npublisher_acls: 1', 'master.d/a.conf': 'zmq_backlog: 2' };
    const { report } = loadMasterConfig(write(files));
    expect(report.fatal).toEqual([]);
    expect(report.warnings.map(relative)).toEqual([
      "master.d/a.conf:1: 'zmq_backlog' has no effect in Brine",
      "master:2: 'engines' is not run: Brine has no beacons or engines",
      "master:3: 'publisher_acls' is not a master setting, so only config.get and opts see it; did you mean 'publisher_acl'?",
    ]);
  });
});

describe('the store', () => {
  test.each([
    'postgres://brine:sesame@db:5432/brine?sslmode=verify-full',
    'postgresql://brine:se@sa%2Fme@[::1]/brine',
    'postgres:///brine?host=/run/postgresql&password=sesame',
  ])('may be %s, which is not among the opts', (url) => {
    const { settings, opts, report } = master(`store: ${url}`);
    expect([settings.store, opts.has('store'), report]).toEqual([url, false, { warnings: [], fatal: [] }]);
  });

  test.each([
    'mysql://brine:sesame@db/brine',
    'host=db password=sesame',
    'postgres://brine:12/sesame@db/brine',
    'postgres://brine:12#sesame@db/brine',
    'postgres://brine:100%sesame@db/brine',
    'postgres://brine:sesame',
    'postgres:///brine?password=sesame',
    '[postgres://brine:sesame@db/brine]',
    "'postgres://db/brine?password=sesame' and more",
  ])('may not be %s, and the error does not quote it', (written) => {
    const fault = faultOf(() => master(`store: ${written}`));
    expect(fault).toMatch(/^master:1:/);
    expect(fault).not.toContain('sesame');
  });
});
