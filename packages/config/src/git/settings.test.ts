import { readFileSync } from 'node:fs';
import { describeError, repr } from '@brine/core';
import { removeFolder, scratchFolder, writeFiles } from '../../../../test/support/scratch';
import { loadMasterConfig } from '../master';
import { gitSettingNames } from './names';

const folder = scratchFolder();
afterAll(() => removeFolder(folder));

function load(text) {
  writeFiles(folder, { master: text });
  return loadMasterConfig(folder);
}

const remote = (entry, more = '') => `fileserver_backend: [gitfs]\ngitfs_remotes:\n  - ${entry}\n${more}`;
const pillar = (entry) => `\next_pillar: \n  - git: [${entry}]`;

test('without a remote in use there are no git settings', () => {
  expect(load('').settings.git).toBeUndefined();
  const { settings, report } = load('gitfs_remotes: [/srv/a]\ngitfs_provider: pygit2');
  expect(settings.git).toBeUndefined();
  expect(report).toEqual({
    fatal: [],
    warnings: [
      expect.stringContaining('does not list gitfs'),
      expect.stringContaining("'gitfs_provider' has no effect"),
    ],
  });
});

test("a remote's parameters outrank the settings, and numbers count as text", () => {
  const { settings, report } = load(
    remote(
      'https://h/a:\n    - base: 2024\n    - password: 1234\n    - update_interval: "5"\n  - git@h:b',
      'gitfs_user: u\ngitfs_password: p\ngitfs_privkey: /k\ngitfs_pubkey: /k.pub\ngitfs_root: /salt/\ngitfs_ssl_verify: no',
    ),
  );
  expect(report).toEqual({ fatal: [], warnings: [] });
  expect(settings.git.gitfs).toMatchObject([
    { base: '2024', root: 'salt/', repository: { login: { user: 'u', password: '1234' }, intervalSeconds: 5 } },
    { base: 'master', repository: { url: 'git@h:b', login: undefined, sshKey: { file: '/k' }, verifiesTls: false } },
  ]);
});

test.each([
  [remote('--upload-pack=touch x'), "3: 'gitfs_remotes' cannot be used: the address begins with '-'"],
  [remote('"ext::sh -c x"'), 'names a command'],
  [remote('master https://u:hunter2@h/a'), 'there is a word before the address'],
  [remote('https://u:hunter2/x@h/a'), "write '/' as %2F"],
  [remote('https://u:1/hunter2@h/a'), "write '/' as %2F"],
  [remote('ssh://u:1/hunter2@h/a'), "write '/' as %2F"],
  [remote('gcrypt::https://u:hunter2@h/a'), 'not a plain URL'],
  [remote('https://u:hunter2%0Ahost=x@h/a'), 'holds a line break'],
  [remote('/a:\n    - base: --all'), "4: 'gitfs_remotes' cannot be used: base: expected the name of a branch or tag"],
  [remote('/a: [saltenv: [qa: [ref: "a^{tree}"]]]'), 'ref: expected the name'],
  [remote('/a: [refspecs: [--exec=x]]'), 'refspecs: expected a list such as'],
  [remote('/a: [mountpoint: salt://../x]'), "mountpoint: a folder cannot hold '..'"],
  [remote('/a: [mountpiont: x]'), "no parameter 'mountpiont'"],
  [remote('/a: [https://u:hunter2@h/b: []]'), 'no such parameter'],
  [remote('/a:\n      root: salt\n      ref_types: [note]'), 'ref_types: expected some of branch, tag, sha'],
  [remote('/a:\n    password: hunter2'), 'expected an address'],
  [remote('http://h/a: [user: u, password: hunter2]'), 'use https, or set insecure_auth'],
  [remote('https://h/a: [password: hunter2]'), 'needs both user and password'],
  [remote('/a', 'gitfs_update_interval: 0'), "4: 'gitfs_update_interval' cannot be used: expected a number of seconds"],
  ['fileserver_backend: [roots, minionfs]', 'and not minionfs'],
  ['fileserver_backend: [gitfs]', 'it would serve no file'],
  [pillar('--all /a'), "3: 'ext_pillar' cannot be used: expected a branch or tag before the address"],
  [pillar('master /a root=pillar'), 'root and env go in a list'],
  [pillar('dev /a: [base: main]'), 'only a remote whose branch is __env__'],
  [pillar('dev /a: [saltenv: []]'), "no parameter 'saltenv'"],
])('%j stops the daemon', (text, message) => {
  const { report, opts } = load(text);
  expect(report.fatal).toContainEqual(expect.stringContaining(message));
  expect(JSON.stringify(report) + repr(opts)).not.toContain('hunter2');
});

test.each(['gitfs_password: @hunter2', 'gitfs_passphrase: *hunter2', remote('https://u:hunter2@h/a: b: c')])(
  'a syntax error in %j names the line, and does not quote it',
  (text) => {
    let message;
    try {
      load(text);
    } catch (error) {
      message = describeError(error);
    }
    expect(message).toMatch(/master:\d:\d+: .*quotes$/);
    expect(message).not.toContain('hunter2');
  },
);

test.each([
  'gitfs_remotes:\nhttps://u:hunter2@h/a: [root: x]',
  'ext_pillar:\n- git:\n- dev https://u:hunter2@h/a: [root: x]',
])('an address that is indented too little, as in %j, is named without its password', (text) => {
  let said;
  try {
    said = JSON.stringify(load(text).report);
  } catch (error) {
    said = describeError(error);
  }
  expect(said).toContain('https://<redacted>@h/a');
  expect(said).not.toContain('hunter2');
});

test('opts, which templates and minions may see, hold no login', () => {
  const { opts, report } = load(
    remote(
      'https://hunter1@h/a\n  - ssh://git:hunter2@h/b: [passphrase: hunter3]',
      `gitfs_user: hunter4\ngitfs_password: hunter5${pillar('"dev https://u:hunter6 @x@h/c": [password: hunter7]')}`,
    ),
  );
  expect(report.fatal).toEqual([]);
  expect(repr(opts)).not.toContain('hunter');
  expect(repr(opts)).toMatch(/'https:\/\/h\/a'.*'ssh:\/\/git@h\/b'.*'dev https:\/\/h\/c'/);
});

test('docs/git.md names every setting', () => {
  const page = readFileSync(`${__dirname}/../../../../docs/git.md`, 'utf8');
  const isNamed = (name) => [name, name.replace(/^git(fs|_pillar)_/, '')].some((each) => page.includes(`\`${each}\``));
  expect(gitSettingNames().filter((name) => !isNamed(name))).toEqual([]);
});
