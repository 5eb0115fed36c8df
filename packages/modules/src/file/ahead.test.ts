import { execSync } from 'node:child_process';
import { ScratchHost } from '../host.fixture';

let host;
beforeEach(() => {
  host = new ScratchHost();
  host.write({ 'out/f': 'a=1\n', 'out/d/g': 'a=1\n', 'salt/new': 'a=2\n' });
  execSync('ln -s f link', { cwd: host.out });
});
afterEach(() => host.remove());

const on = (fun, name, args = '') => `${fun} {name: "@OUT@/${name}", ${args}}`;
const absent = (name) => on('file.absent', name);
const managed = (name, text) => on('file.managed', name, `contents: "${text}"`);
const replace = (name, from, to) => on('file.replace', name, `pattern: "${from}", repl: "${to}", backup: false`);
const key = 'ssh_auth.present {name: AAAAC3NzaC1lZDI1NTE5, enc: ssh-ed25519, user: "@USER@", config: "@OUT@/f"}';

it.each([
  [[absent('f'), on('file.symlink', 'f', 'target: d')]],
  [[absent('f'), on('file.directory', 'f')]],
  [[absent('d'), managed('d', 'x')]],
  [[absent('f'), managed('f', 'a=1')]],
  [[absent('link'), managed('link', 'x'), replace('link', 'x', 'y'), replace('f', 'x', 'y')]],
  [[absent('d'), absent('d/g'), on('file.missing', 'd/g'), on('file.exists', 'd/g')]],
  [[absent('f'), replace('f', '1', '2')]],
  [[absent('f'), on('file.copy', 'copy', 'source: "@OUT@/f"')]],
  [[managed('f', 'a=2'), replace('f', '2', '3'), replace('link', '3', '4'), replace('f', '1', '5')]],
  [[on('file.managed', 'n', 'source: salt://new'), on('file.line', 'n', 'mode: ensure, content: b, after: a=2')]],
  [[on('file.touch', 'n'), on('file.append', 'n', 'text: x'), on('file.append', 'n', 'text: x')]],
  [[replace('f', '1', '2'), on('file.managed', 'f', 'mode: "0600", replace: false')]],
  [[on('file.directory', 'd', 'clean: true'), managed('d/g', 'a=1')]],
  [[on('file.rename', 'n', 'source: "@OUT@/f"'), on('file.symlink', 'f', 'target: n')]],
  [[managed('f', '# keys'), key.replace('@USER@', execSync('id -un').toString().trim()), replace('f', 'AAAA', 'B')]],
])('a dry run follows %j exactly', async (states) => {
  const predicted = await host.predict(...states);
  const applied = await host.apply(...states);
  expect(predicted.map(({ presult, pchanges }) => [presult, pchanges])).toEqual(
    applied.map(({ result, changes }) => [result, changes]),
  );
});

it.each([
  [[replace('f', '1', '2'), managed('f', 'a=1')]],
  [[replace('f', '1', '2'), managed('f', 'a=1'), replace('f', '1', '3')]],
  [[on('file.copy', 'f', 'source: "@OUT@/d", force: true'), on('file.directory', 'f')]],
  [[managed('d/g', 'x'), on('file.managed', 'f', 'source: "@OUT@/d/g"')]],
  [[managed('n', 'x'), absent('n')]],
  [[absent('d'), managed('d/g', 'a=1')]],
])('a dry run of %j is uncertain of the last', async (states) => {
  expect((await host.predict(...states)).at(-1)).toMatchObject({
    result: null,
    presult: null,
    comment: expect.stringContaining('an earlier state would change it'),
  });
});

it('what follows a state that may change is uncertain too', async () => {
  const follower = 'test.succeed_with_changes {onchanges: [s1]}';
  const [, doubted, followed] = await host.predict(replace('f', '1', '2'), managed('f', 'a=1'), follower);
  expect(doubted.pchanges).toEqual({});
  expect(followed).toMatchObject({ result: null, presult: null, comment: expect.stringContaining('only if') });
});
