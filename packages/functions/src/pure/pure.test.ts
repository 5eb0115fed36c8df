import { dict, repr, silentLogger } from '@brine/core';
import { parseYaml } from '@brine/formats';
import { Renderer, renderSettingsFrom } from '@brine/render';
import { callerOf, Registry } from '../declare/registry';
import { pureFunctions } from '.';

const yaml = (text) => parseYaml(text, 'test');

const FILES = new Map([
  ['app/defaults.yaml', 'port: 80'],
  ['app/init.sls', 'size: {{ size * 2 }}'],
  ['app/sub/x.sls', ''],
]);

/** A minion with some data, whose `hostCalls` are all answered with `hostAnswer`. */
function minion({ hostAnswer = null, ...overrides } = {}) {
  const hostCalls = [];
  const call = (request) => hostCalls.push(request) && hostAnswer;
  const context = {
    id: 'web1',
    opts: yaml('{shop: {a: opts, n: {y: 2}}, list: [1], nodegroups: {webs: "web*"}}'),
    grains: yaml('{os_family: Debian, shop: {a: grains, b: grains}, roles: [db, web], ipv4: [10.1.2.3]}'),
    pillar: yaml('{shop: {b: pillar, c: [1], n: {x: 1}}, list: [3], unset: null}'),
    saltenv: 'base',
    log: silentLogger,
    files: {
      list: () => ({ files: [...FILES.keys()], directories: ['app', 'app/sub'], symlinks: new Map() }),
      read: (saltenv, path) => (saltenv === 'base' && FILES.has(path) ? Buffer.from(FILES.get(path)) : undefined),
    },
    ...overrides,
  };
  context.functions = callerOf(new Registry(pureFunctions), () => context, { has: () => true, names: () => [], call });
  context.templates = new Renderer().within({ ...context, settings: renderSettingsFrom(dict()) });
  const salt = (fun, args = [], kwargs = dict()) => context.functions.call({ fun, args, kwargs });
  return { ...context, salt, hostCalls };
}

/** Makes a call written as `name [arguments] {named arguments}`, in YAML. */
async function run(written, { salt } = minion()) {
  const [, fun, args, kwargs = '{}'] = /^(\S+) (\[.*\])(?: (\{.*\}))?$/.exec(written);
  return salt(fun, yaml(args), yaml(kwargs));
}

test.each([
  ['test.arg_repr [1, a] {k: null}', `{'args': "(1, 'a')", 'kwargs': "{'k': None}"}`],
  ['test.cross_test [test.echo, [hi]]', "'hi'"],
  ['grains.get ["roles:1"]', "'web'"],
  ['grains.item [os_family, nope] {default: 0}', "{'os_family': 'Debian', 'nope': 0}"],
  ['grains.filter_by [{web: 1, "d*": 2}, roles]', '2'],
  ['grains.filter_by [{Debian: null, default: 3}] {merge: ""}', '3'],
  ['pillar.get [nope]', "''"],
  ['pillar.get [nope, null]', 'None'],
  ['pillar.get [unset, 1]', 'None'],
  ['pillar.get ["shop:n", {x: 0, z: 0}, true]', "{'x': 1, 'z': 0}"],
  ['pillar.get [list, [3, 4], true]', '[3, 4]'],
  ['pillar.get [shop, {c: [9]}, true, true]', "{'c': [9, 1], 'b': 'pillar', 'n': {'x': 1}}"],
  ['pillar.get ["shop:b", {a: 1}, true]', "'pillar'"],
  ['pillar.obfuscate ["shop:c"]', "{'shop:c': ['<int>']}"],
  ['config.get ["shop:b"]', "'grains'"],
  ['config.get [shop] {merge: recurse}', "{'b': 'grains', 'c': [1], 'n': {'x': 1, 'y': 2}, 'a': 'opts'}"],
  ['config.get ["shop:b", 0] {merge: overwrite}', '0'],
  ['config.option ["li*"] {wildcard: true}', "{'list': [1]}"],
  ['config.merge [list]', '[1, 3]'],
  ['slsutil.merge [{a: {x: 1}, b: 1}, {a: {y: 2}}, aggregate]', "{'a': {'y': 2}, 'b': 1}"],
  ['slsutil.merge [{a: [1]}, {a: [2]}, none] {merge_lists: true}', "{'a': [2]}"],
  ['slsutil.merge_all [[{a: [1]}, {a: [2]}]] {merge_lists: true}', "{'a': [1, 2]}"],
  ['slsutil.serialize [yaml, word]', "'word'"],
  ['slsutil.serialize [json, {b: é, a: 1}] {sort_keys: true, separators: [",", ":"]}', `'{"a":1,"b":"é"}'`],
  ['slsutil.findup [app/sub, [absent, init.sls]]', "'app/init.sls'"],
  ['slsutil.renderer ["salt://app/init.sls"] {size: 4}', "{'size': 8}"],
  ['defaults.get ["app:port"]', '80'],
  ['defaults.update [{x: null, y: {a: 2}}, {a: 1}]', "{'x': {'a': 1}, 'y': {'a': 2}}"],
  ['match.compound ["N@webs and S@10.0.0.0/8"]', 'True'],
  ['match.filter_by [{default: 0, "roles:web": 1}, grain]', '1'],
  ['match.search_by [{a: ["db*"], b: ["web*"]}]', "['b']"],
  ['match.ifelse ["db*", 1, true, 2, 3]', '2'],
  ['cp.list_states []', "['app', 'app.sub.x']"],
  ['cp.list_master [] {prefix: /app/sub/}', "['app/sub/x.sls']"],
  ['cp.get_file_str ["salt://app/sub/x.sls"]', "''"],
  ['cp.get_file_str ["salt://app/init.sls?saltenv=dev"]', 'False'],
  ['file.dirname [/etc/app/]', "'/etc/app'"],
  ['file.dirname [app]', "''"],
  ['file.basename [/etc/]', "''"],
  ['file.join [a, /b, c]', "'/b/c'"],
  ['network.calc_net [10.1.2.3, 255.255.0.0]', "'10.1.0.0/16'"],
  ['network.ip_in_subnet [10.1.2.3, 10.0.0.0/8]', 'True'],
  [
    'network.convert_cidr [10.1.2.3/30]',
    "{'network': '10.1.2.0', 'netmask': '255.255.255.252', 'broadcast': '10.1.2.3'}",
  ],
  ['random.get_str [3, x]', "'xxx'"],
  ['random.seed [60]', '52'],
  ['random.shuffle [[1, 2, 3, 4, 5], s]', '[3, 1, 2, 4, 5]'],
])('%s gives %s', async (written, expected) => {
  expect(repr(await run(written))).toBe(expected);
});

test.each([
  ['test.exception [oops]', 'oops'],
  ['test.fib [-1]', 'from 0 to 20000'],
  ['grains.get [a] {delimiter: ""}', 'must not be empty'],
  ['grains.filter_by [{Debian: 1}] {merge: {a: 1}}', 'the chosen entry is of type int'],
  ['pillar.keys [list]', "no mapping at 'list'"],
  ['pillar.get [shop] {pillarenv: dev}', "'dev' cannot be read from here"],
  ['defaults.merge [null, {}]', 'NoneType'],
  ['slsutil.renderer []', "either 'path' or 'string'"],
  ['slsutil.renderer ["salt://absent"]', "salt://absent is not in the environment 'base'"],
  ['slsutil.serialize [json, 1] {indnt: 2}', "did you mean 'indent'?"],
  ['slsutil.findup [app, absent]', "found no absent in 'app'"],
  ['match.compound ["not G@os"]', 'the target is not valid'],
  ['mine.get ["*", f]', "use saltutil.runner('mine.get', ...) on the master"],
  ['random.rand_int [2, 1]', 'things to choose from'],
])('%s fails: %s', async (written, message) => {
  await expect(run(written)).rejects.toThrow(message);
});

test('no two functions share a name', () => {
  const names = pureFunctions.flatMap(({ name, aliases = [] }) => [name, ...aliases]);
  expect(names).toEqual([...new Set(names)]);
});

test('pillar.get hands out the pillar itself, and pillar.items a copy', () => {
  const { salt, pillar } = minion();
  expect(salt('pillar.get', ['shop'])).toBe(pillar.get('shop'));
  expect(salt('pillar.items').get('shop')).not.toBe(pillar.get('shop'));
});

test('merging lookups leave their defaults, tables and sources as they were', () => {
  const { salt, pillar, opts } = minion();
  const written = '{common: {n: {a: 1}}, Debian: {n: {b: 2}}}';
  const table = yaml(written);
  salt('pillar.get', ['shop', table.get('common'), true]);
  salt('grains.filter_by', [table], yaml('{base: common, merge: {n: {c: 3}}}'));
  salt('slsutil.merge', [table.get('common'), table.get('Debian'), 'overwrite']);
  salt('config.get', ['shop'], dict({ merge: 'recurse' })).clear();
  expect([table, pillar, opts]).toEqual([yaml(written), minion().pillar, minion().opts]);
});

test.each(['defaults.merge', 'slsutil.update'])('%s changes its first argument', (fun) => {
  const target = yaml('{n: {a: 1}}');
  minion().salt(fun, [target, yaml('{n: {b: 2}}')]);
  expect(target).toEqual(yaml('{n: {a: 1, b: 2}}'));
});

test.each([
  'config.get ["shop:z"]',
  'config.get [shop] {merge: recurse}',
  'pillar.get [shop, {}, true]',
  'grains.filter_by [{Debian: 1}]',
  'match.compound ["G@roles:web and I@shop:b:pillar"]',
])('%s reads its data key by key', async (written) => {
  const subject = minion();
  const walks = [subject.grains, subject.pillar, subject.opts].flatMap((data) =>
    [Symbol.iterator, 'keys', 'values', 'entries', 'forEach'].map((method) => (data[method] = jest.fn())),
  );
  await run(written, subject);
  for (const walk of walks) expect(walk).not.toHaveBeenCalled();
});

test.each(['cp.get_file_str', 'slsutil.renderer', 'hashutil.digest_file', 'hashutil.base64_encodefile'])(
  '%s reads a local path through the host',
  async (fun) => {
    const { salt, hostCalls } = minion({ hostAnswer: Buffer.from('text') });
    await salt(fun, [__filename]);
    expect(hostCalls).toEqual([{ fun: 'file.read', args: [__filename], kwargs: dict({ binary: true }) }]);
  },
);

test('a missing key fails where pillar_raise_on_missing is set, unless there is a default', () => {
  const { salt } = minion({ opts: dict({ pillar_raise_on_missing: true }) });
  expect(() => salt('pillar.get', ['nope'])).toThrow("no key 'nope'");
  expect(salt('pillar.get', ['nope', null])).toBeNull();
});

test('log functions write at their level and return True', () => {
  const log = { ...silentLogger, warn: jest.fn(), debug: jest.fn() };
  const { salt } = minion({ log });
  expect([salt('log.warning', [[1]]), salt('log.debug', ['hidden'])]).toEqual([true, true]);
  expect([log.warn.mock.calls, log.debug.mock.calls]).toEqual([[['[1]']], []]);
});

test.each([
  ['Debian', ['1.0~rc1', '1.0', '1.0-1', '1.0a', '1.0+b', '1.2', '1.10', '1:0.1']],
  ['RedHat', ['1.0~rc1', '1.0-1', '1.0-2', '1.0^git', '1.0a', '1.0.1', '1.10', '1:0.1']],
])('pkg.version_cmp orders versions as %s does', (family, ascending) => {
  const { salt } = minion({ grains: dict({ os_family: family }) });
  for (const [i, left] of ascending.entries()) {
    expect(ascending.map((right) => salt('pkg.version_cmp', [left, right]))).toEqual(
      ascending.map((_, j) => Math.sign(i - j)),
    );
  }
});

test('a banner centres its title and wraps its text', async () => {
  const banner = await run('slsutil.banner [15] {title: hi, text: a very well-known text}');
  const rows = ['', '     hi', '', 'a very', 'well-known', 'text'].map((row) => `# ${row.padEnd(11)} #`);
  expect(banner.split('\n')).toEqual(['#'.repeat(15), ...rows, '#'.repeat(15)]);
});
