import { comparePackageVersions } from '@brine/functions';
import { parseHolds, parseListing, parseTransaction } from './dnf-output';
import { versionTest } from './wanted';

const normalize = (name) => name.replace(/\.(x86_64|noarch)$/, '');

test.each([
  ['Debian', '1.2-3', {}, ['1.2-3', '1:1.2-3'], ['1.2', '1.2-4']],
  ['Debian', '1:1.2-3', {}, ['1:1.2-3'], ['1.2-3']],
  ['Debian', '1.2.*', {}, ['1.2.9-1', '2:1.2.0'], ['1.2', '1.20.1']],
  ['Debian', '>= 1.2, < 2, != 1.5', {}, ['1.2', '2~rc1'], ['1.2~rc1', '1.5', '2', '1:1.3']],
  ['Debian', '<2', { ignore_epoch: true }, ['1:1.3'], ['1:2']],
  ['Debian', '1.2', { allow_updates: true }, ['1.2', '1.10'], ['1.1']],
  ['RedHat', '1.2', {}, ['1.2-1.el9', '3:1.2-7'], ['1.2.1-1']],
])('on %s, %s with %j', (family, conditions, leniency, fitting, others) => {
  const manager = { compare: (a, b, ignoreEpoch) => comparePackageVersions(family, a, b, ignoreEpoch) };
  expect([...fitting, ...others].filter(versionTest(conditions, manager, leniency))).toEqual(fitting);
});

test("yum's rows may wrap, and what it skips is no step", () => {
  const table = `Dependencies Resolved

================================================================================
 Package              Arch      Version             Repository            Size
================================================================================
Updating:
 python3.11-with-a-rather-long-name
                      x86_64    2:1.0-1.el7         base                 1.2 M
     replacing  old.x86_64 0.9-1.el7
Installing for dependencies:
 glibc                i686      2.17-326.el7_9      updates              4.3 M
Skipped (dependency problems):
 broken               noarch    1-1                 base                  10 k

Transaction Summary
`;
  expect(parseTransaction(table, normalize)).toEqual([
    { kind: 'replace', name: 'python3.11-with-a-rather-long-name', version: '2:1.0-1.el7' },
    { kind: 'drop', name: 'old', version: '0.9-1.el7' },
    { kind: 'add', name: 'glibc.i686', version: '2.17-326.el7_9' },
  ]);
  expect(parseListing('\nlong.name.noarch\n     0:1-1   base\napp.src  1-1  base\n', normalize)).toEqual([
    { name: 'long.name', version: '1-1' },
  ]);
});

test('holds are read in the form of each version, and exclusions are none', () => {
  const list = '# Added lock on Mon Jan-1-2\nmy-app-0:1.0-1.el9.*\n2:vim-7.4-1.el7.*\n!bad-0:1-1.*\nname = "curl"\n';
  expect(parseHolds(list)).toEqual(['my-app', 'vim', 'curl']);
});
