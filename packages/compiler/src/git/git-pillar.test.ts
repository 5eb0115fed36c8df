import { toPlain } from '@brine/core';
import { GitSite } from './site.fixture';

const site = new GitSite();
const top = (...names) => `"{{ saltenv }}": {'*': [${names.join()}]}\nelsewhere: {'*': [absent]}\n`;
beforeAll(() => {
  const main = site.repository('main');
  const data = (word) => `{% from 'words.jinja' import of %}main: {{ of }} ${word} in {{ saltenv }}\n`;
  main.commit({ 'top.sls': top('main'), 'main.sls': data('master'), 'words.jinja': "{% set of = 'from' %}" });
  main.branch('dev', { 'main.sls': data('dev') });
  main.branch('wide', { 'top.sls': top('main', 'team.extra') });
  site.repository('extra').commit({ 'pillar/top.sls': top('extra'), 'pillar/extra.sls': 'extra: 1\nmain: of extra\n' });
});
afterAll(() => site.remove());

async function pillarOf(remotes, request, more = '') {
  await site.serve(`fileserver_backend: roots\next_pillar: [git: [${remotes}]]\n${more}`);
  return toPlain(await site.pillar(request));
}

test.each([
  ['"@/main"', {}, 'from master in base'],
  ['master @/main, dev @/main', {}, 'from dev in dev'],
  ['master @/main, dev @/main', { pillarenv: 'base' }, 'from master in base'],
  ['master @/main, gone @/main', { pillarenv: 'base' }, 'from master in base'],
  ['dev @/main: [env: qa]', { pillarenv: 'qa' }, 'from dev in qa'],
  ['dev @/main: [env: __env__]', { pillarenv: 'qa' }, 'from dev in qa'],
  ['gone @/main: [fallback: dev, env: base]', {}, 'from dev in base'],
  ['__env__ @/main', {}, 'from master in base'],
  ['__env__ @/main', { saltenv: 'dev' }, 'from dev in dev'],
  ['__env__ @/main', { saltenv: 'dev', pillarenv: 'base' }, 'from master in base'],
  ['__env__ @/main', { pillarenv: 'qa' }, undefined],
  ['__env__ @/main: [fallback: dev]', { pillarenv: 'qa' }, 'from dev in qa'],
  ['__env__ @/main: [base: dev]', {}, 'from dev in base'],
  ['__env__ @/main: [all_saltenvs: master]', { pillarenv: 'dev' }, 'from master in dev'],
])('%s, asked for %j', async (remotes, request, main) => {
  expect(await pillarOf(remotes, request)).toEqual({ main });
});

test('later remotes go over earlier ones, and git_pillar_base names the branch of base', async () => {
  expect(await pillarOf('master @/main, master @/extra: [root: pillar]')).toEqual({ main: 'of extra', extra: 1 });
  expect(await pillarOf('dev @/main', {}, 'git_pillar_base: dev')).toEqual({ main: 'from dev in base' });
});

test("a mounted remote has no top file of its own, and is reached through another's", async () => {
  const mounted = 'master @/extra: [root: pillar, mountpoint: team]';
  expect(await pillarOf(`master @/main, ${mounted}`)).toEqual({ main: 'from master in base' });
  const remotes = `wide @/main: [env: base], ${mounted}`;
  expect(await pillarOf(remotes)).toEqual({ main: 'of extra', extra: 1 });
  expect((await pillarOf(remotes, {}, 'git_pillar_includes: False'))._errors).toEqual([
    expect.stringContaining("'team.extra' in environment 'base' is not available"),
  ]);
});

test.each([
  ['gone @/main', "has no branch or tag 'gone'"],
  ['__env__ @/main: [base: main]', "has no branch or tag 'main'"],
  ['master @/main: [root: pillar]', 'has no folder pillar/'],
  ['master @/main, master @/nowhere', 'nowhere has never been fetched'],
])('%s is a fault, and not an empty pillar', async (remotes, message) => {
  expect(await pillarOf(remotes)).toEqual({ _errors: [expect.stringContaining(message)] });
});
