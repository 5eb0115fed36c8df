import { existsSync } from 'node:fs';
import { repr, silentLogger, toPlain } from '@brine/core';
import { hostOf, ScratchFolder, ScratchTree, yaml } from '../tree.fixture';

let folder;
beforeEach(() => (folder = new ScratchFolder()));
afterEach(() => folder.remove());

function treeOf(files, config?, log?) {
  folder.write(files);
  return new ScratchTree(folder, config, log);
}

const top = (...names) => ({ 'pillar/top.sls': `base: {'*': [${names.join(', ')}]}` });
const OPEN = 'pillar_safe_render_error: false';

test.each([
  ['', "{'app': {'tags': [2], 'a': 1}}"],
  ['pillar_merge_lists: true', "{'app': {'tags': [1, 2], 'a': 1}}"],
  ['pillar_source_merging_strategy: overwrite', "{'app': {'tags': [2]}}"],
])('files merge under the setting "%s"', async (setting, expected) => {
  const files = { ...top('a', 'b'), 'pillar/a.sls': 'app: {tags: [1], a: 1}', 'pillar/b.sls': 'app: {tags: [2]}' };
  expect(repr(await treeOf(files, setting).pillar())).toBe(expected);
});

test('includes take defaults and a key, may be relative, and may go in a circle', async () => {
  const tree = treeOf({
    ...top('app'),
    'pillar/app/init.sls': 'include: [.user: {defaults: {login: ada}, key: site:admin}]\nsite: {admin: {shell: sh}}',
    'pillar/app/user.sls': 'include: [app.user]\nhome: /home/{{ login }}\nshell: bash',
  });
  expect(toPlain(await tree.pillar())).toEqual({ site: { admin: { home: '/home/ada', shell: 'sh' } } });
});

test("templates see the true id and the master's settings and host, whatever the minion claims", async () => {
  const tree = treeOf(
    { ...top('a'), 'pillar/a.sls': "a: {{ [grains.id, opts.id, opts.site, salt['cmd.run']('x')] }}" },
    'site: north',
  );
  const minion = {
    grains: 'id: db1',
    opts: '{id: db1, site: south, renderer: yaml}',
    host: hostOf({ 'cmd.run': async () => 'ran' }),
  };
  expect(toPlain(await tree.pillar(minion))).toEqual({ a: ['web1', 'web1', 'north', 'ran'] });
});

test('the environment comes from the request, the minion or its saltenv', async () => {
  const file = { 'top.sls': "{{ saltenv }}: {'*': [a]}", 'a.sls': '{{ saltenv }}: 1' };
  for (const name of ['base', 'dev', 'qa'])
    for (const path in file) folder.write({ [`envs/${name}/${path}`]: file[path] });
  const tree = treeOf({}, 'pillar_roots: {__env__: [@/envs/__env__]}');
  const keys = async (opts, request?) => [...(await tree.pillar({ opts }, request)).keys()];
  expect(await keys('')).toEqual(['base']);
  expect(await keys('saltenv: dev')).toEqual(['dev']);
  expect(await keys('pillarenv: dev')).toEqual(['dev']);
  expect(await keys('pillarenv: dev', { pillarenv: 'qa' })).toEqual(['qa']);
  expect(await keys('{pillarenv: dev, pillarenv_from_saltenv: true}', { saltenv: 'qa' })).toEqual(['qa']);
});

test('pillar_opts adds the settings', async () => {
  expect(toPlain(await treeOf({}, '{pillar_opts: true, site: north}').pillar()).master.site).toBe('north');
});

test('a minion is told where pillar failed, and only the log shows the line, unless the master allows it', async () => {
  const files = {
    ...top('good', 'bad', 'absent'),
    'pillar/good.sls': 'a: 1',
    'pillar/bad.sls': 'key: hunter2 {{ nothing }}',
  };
  const error = jest.fn();
  expect(toPlain(await treeOf(files, '', { ...silentLogger, error }).pillar())).toEqual({
    a: 1,
    _errors: [
      expect.stringMatching(/^Rendering SLS 'bad' failed \(bad.sls:1:\d+\). Please see master log for details.$/),
      expect.stringMatching(/^Specified SLS 'absent' in environment 'base' is not available \(top.sls:1/),
    ],
  });
  expect(error.mock.calls[0][0]).toContain('hunter2');
  expect((await treeOf({}, OPEN).pillar()).get('_errors')[0]).toMatch(/nothing.*\n.*hunter2/);
});

describe('external pillar', () => {
  test.each([`printf 'id: |-\\n %%b' %s`, `printf 'id: |-\\n %%b' "%s"`, `printf 'id: |-\\n %%b' '%s'`])(
    'the id is one argument in %j',
    async (command) => {
      const id = `a  b;'"$(touch ${folder.at('ran')})*`;
      const tree = treeOf({}, `ext_pillar: [cmd_yaml: ${JSON.stringify(command.replace('%%b', '%b'))}]`);
      expect(toPlain(await tree.pillar({ id }))).toEqual({ id });
      expect(existsSync(folder.at('ran'))).toBe(false);
    },
  );

  test.each([
    ['cmd_yaml: "echo why >&2; exit 3"', /status 3\nwhy/],
    ['cmd_json: echo nonsense', /the output of cmd_json:1/],
    ['cmd_yaml: echo word', /must give a mapping/],
    ['file_tree: {root_dir: @/absent}', /is not a folder/],
    ['mine: 1', /no _pillar\/mine.mjs/],
  ])('the fault of %s is listed', async (source, message) => {
    const pillar = await treeOf({}, `${OPEN}\next_pillar: [${source}]`).pillar();
    expect(pillar.get('_errors')).toEqual([expect.stringMatching(message)]);
  });

  test('can come first, for the files to match on, read and override', async () => {
    const files = { 'pillar/top.sls': "base: {'I@role:db': [a]}", 'pillar/a.sls': 'role: {{ pillar.role }}-main' };
    const tree = treeOf(files, `{ext_pillar_first: true, ext_pillar: [cmd_yaml: 'echo "role: db"']}`);
    expect(toPlain(await tree.pillar({}, { pillarOverride: yaml('x: 1') }))).toEqual({ role: 'db-main', x: 1 });
  });

  test("file_tree lays a host's files over its groups'", async () => {
    const tree = treeOf(
      {
        'tree/nodegroups/web/tls/key': 'group\n',
        'tree/nodegroups/web/tls/ca.pem': 'ca\n',
        'tree/nodegroups/db/password': 'never',
        'tree/hosts/web1/tls/key': 'own\n',
        'tree/hosts/web1/blob': Uint8Array.of(0xff),
      },
      "{nodegroups: {web: 'web*', db: 'db*'}, ext_pillar: [file_tree: {root_dir: @/tree, keep_newline: ['*.pem']}]}",
    );
    expect(toPlain(await tree.pillar())).toEqual({ tls: { key: 'own', 'ca.pem': 'ca\n' }, blob: Uint8Array.of(0xff) });
    expect((await tree.pillar({ id: '../nodegroups/db' })).size).toBe(0);
  });
});
