import fs from 'node:fs';
import { writeFiles } from '../../../../test/support/scratch';
import { GitSite } from './site.fixture';

describe('environments', () => {
  const site = new GitSite();
  let first;
  beforeAll(() => {
    const states = site.repository('states');
    first = states.commit({ which: 'first', 'sub/which': 'sub of first' });
    states.git('tag', '--annotate', '--message=One', 'v1');
    states.git('tag', 'both');
    states.git('tag', 'key', states.git('rev-parse', 'HEAD:which'));
    states.commit({ which: 'master', 'sub/which': 'sub of master' });
    for (const name of ['dev', 'feature/x', 'both'])
      states.branch(name, { which: name, 'sub/which': `sub of ${name}` });
    site.repository('formula').commit({ which: 'formula', 'formula/init.sls': 'of formula' });
    writeFiles(site.folder, { 'folder/which': 'folder' });
  });
  afterAll(() => site.remove());

  const remote = (parameters) => `gitfs_remotes: [{"@/states": [${parameters}]}]`;
  const usual = { base: 'master', both: 'both', dev: 'dev', 'feature/x': 'feature/x', v1: 'first' };

  test.each([
    ['gitfs_remotes: ["@/states"]', usual],
    [remote('ref_types: [tag, branch]'), { ...usual, both: 'first' }],
    [
      `${remote('ref_types: branch')}\ngitfs_base: dev`,
      { base: 'dev', both: 'both', 'feature/x': 'feature/x', master: 'master' },
    ],
    [remote('base: v1, saltenv_whitelist: [base, "d*", "m.+r"]'), { base: 'first', dev: 'dev', master: 'master' }],
    [`${remote('saltenv_whitelist: "base, dev"')}\ngitfs_saltenv_blacklist: [dev]`, { base: 'master' }],
    [remote('root: sub/, disable_saltenv_mapping: True'), { base: 'sub of master' }],
    [
      `${remote('saltenv: [qa: [ref: dev], base: [ref: v1]], disable_saltenv_mapping: True')}
gitfs_saltenv: [qa: [ref: both, root: sub], prod: [ref: master]]`,
      { base: 'first', prod: 'master', qa: 'sub of dev' },
    ],
    [remote('saltenv: [qa: [ref: dev]], saltenv_blacklist: [both, "f*", v1]'), { base: 'master', qa: 'dev' }],
    [remote('all_saltenvs: v1, saltenv_whitelist: [base, dev]'), { base: 'first', dev: 'first' }],
  ])('%s', async (settings, expected) => {
    await site.serve(settings);
    const served = {};
    for (const saltenv of site.trees().states.environments()) served[saltenv] = await site.text(saltenv, 'which');
    expect(served).toEqual(expected);
    expect(site.trees().states.hasEnvironment('other')).toBe(false);
  });

  test('base may be a commit, and a fallback serves any name', async () => {
    await site.serve(remote(`base: "${first.slice(0, 12)}", fallback: dev`));
    expect([await site.text('base', 'which'), await site.text('--all', 'which')]).toEqual(['first', 'dev']);
  });

  test('the first backend and the first remote that have a file serve it', async () => {
    const rest = 'file_roots: {base: ["@/folder"]}\ngitfs_remotes: ["@/formula", "@/states"]';
    await site.serve(`fileserver_backend: [roots, gitfs]\n${rest}`);
    expect([await site.text('base', 'which'), await site.text('dev', 'which')]).toEqual(['folder', 'dev']);
    await site.serve(`fileserver_backend: [git, roots]\n${rest}`);
    expect(await site.text('base', 'which')).toBe('formula');
    expect(site.trees().states.list('base').files).toEqual(['formula/init.sls', 'sub/which', 'which']);
  });

  test('a mount point is only a name', async () => {
    await site.serve(remote('root: sub, mountpoint: "salt://--upload-pack=x/a b/"'));
    const { states } = site.trees();
    expect(states.list('base')).toMatchObject({
      files: ['--upload-pack=x/a b/which'],
      directories: ['--upload-pack=x', '--upload-pack=x/a b'],
    });
    expect(states.list('base', '--upload-pack=x/').files).toHaveLength(1);
    expect(states.list('base', '_modules/').files).toEqual([]);
    expect(await site.text('base', '--upload-pack=x/a b/which')).toBe('sub of master');
    expect(await site.text('base', '--upload-pack=x/a b/../../which')).toBeUndefined();
  });

  test('new settings apply to what was fetched before, and a missing base is reported', async () => {
    await site.serve(remote('saltenv_whitelist: [base]'));
    await site.open(remote('base: dev'));
    expect(await site.text('base', 'which')).toBe('dev');
    await site.serve('gitfs_remotes: ["@/formula"]\ngitfs_base: main');
    expect(site.logged.at(-1)).toMatch(/formula has no 'main', so it gives nothing to the environment base/);
    await site.open('gitfs_remotes: ["@/formula"]\ngitfs_root: slat');
    expect(site.logged.at(-1)).toContain("formula has no folder slat/ in 'master', so it gives nothing");
  });
});

describe('contents', () => {
  let site, repository;
  beforeEach(() => {
    site = new GitSite();
    repository = site.repository('states');
  });
  afterEach(() => site.remove());

  test('links are followed within the repository, and never out of it', async () => {
    writeFiles(site.folder, { 'private/key': 'secret' });
    const links = {
      same: 'app/conf',
      folder: 'app',
      shared: '../shared',
      'app/back': '..',
      circle: 'circle',
      absolute: site.path('private/key'),
      absoluteFolder: site.path('private'),
      climbing: '../../private/key',
      // Seen as text this stays inside, but `top` is the top of the repository.
      top: '..',
      sly: 'top/../private/key',
    };
    for (const [name, target] of Object.entries(links)) repository.link(`salt/${name}`, target);
    repository.commit({ 'salt/app/conf': 'conf', 'shared/motd': 'motd' });
    await site.serve('gitfs_remotes: ["@/states"]\ngitfs_root: salt');

    const read = (...paths) => Promise.all(paths.map((path) => site.text('base', path)));
    expect(await read('same', 'folder/conf', 'shared/motd')).toEqual(['conf', 'conf', 'motd']);
    const outside = ['circle', 'absolute', 'absoluteFolder/key', 'climbing', 'sly', '../shared/motd', 'same/x'];
    expect(await read(...outside)).toEqual(outside.map(() => undefined));
    const { files, symlinks } = site.trees().states.list('base');
    expect(files).toEqual(['app/conf', 'folder/conf', 'same', 'shared/motd', 'top/shared/motd']);
    expect([symlinks.get('same'), symlinks.has('shared')]).toEqual(['app/conf', false]);
  });

  test('files are served as they were committed, whatever attributes, filters and hooks say', async () => {
    const files = { hidden: 'kept', 'a.txt': 'one\ntwo $Id$ $Format:%H$\n', 'größe\n x': '', large: 'x'.repeat(3e6) };
    repository.commit({ ...files, run: '#!/bin/sh' });
    fs.chmodSync(site.path('states/run'), 0o755);
    repository.commit({ '.gitattributes': 'hidden export-ignore\n*.txt eol=crlf ident export-subst filter=shout\n' });
    repository.git('update-index', '--add', '--cacheinfo', `160000,${'1'.repeat(40)},submodule`);
    repository.git('commit', '--message=Submodule');
    writeFiles(site.folder, {
      gitconfig: `[core]\nautocrlf = true\nhooksPath = ${site.path('hooks')}\n[filter "shout"]\nsmudge = tr a-z A-Z\n`,
      'hooks/reference-transaction': `#!/bin/sh\ntouch ${site.path('hooked')}\n`,
    });
    fs.chmodSync(site.path('hooks/reference-transaction'), 0o755);
    const replaced = jest.replaceProperty(process, 'env', {
      ...process.env,
      GIT_CONFIG_GLOBAL: site.path('gitconfig'),
      GIT_OBJECT_DIRECTORY: site.path('nowhere'),
    });
    await site.serve('gitfs_remotes: ["@/states"]').finally(() => replaced.restore());

    for (const [name, text] of Object.entries(files)) expect(await site.text('base', name)).toBe(text);
    const { states } = site.trees();
    expect([(await states.find('base', 'run')).mode, (await states.find('base', 'hidden')).mode]).toEqual([
      0o755, 0o644,
    ]);
    expect(states.list('base').directories).toEqual([]);
    expect(fs.existsSync(site.path('hooked'))).toBe(false);
  });
});
