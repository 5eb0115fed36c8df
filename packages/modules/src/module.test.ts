import { ScratchHost } from './host.fixture';

let host;
beforeEach(() => (host = new ScratchHost()));
afterEach(() => host.remove());

test.each([
  ['{name: test.echo, text: hi}', true, { ret: 'hi' }],
  ['{name: group.info, m_name: no-such-group}', true, { ret: {} }],
  ['{name: test.arg_clean, args: [1], kwargs: {a: 2}}', true, { ret: { args: [1], kwargs: { a: 2 } } }],
  [
    '{test.echo: [a], "test.echo:2": [{text: b}], test.ping: null}',
    true,
    { 'test.echo': 'a', 'test.echo:2': 'b', 'test.ping': true },
  ],
  ['{name: file.file_exists, path: @OUT@/nothing}', false, { ret: false }],
  ['{cmd.run_all: ["false"]}', false, {}],
  ['{file.read: [@OUT@/nothing], test.echo: [a]}', false, { 'test.echo': 'a' }],
  ['{test.echo: [a], no.such: []}', false, {}],
])('module.run %s', async (args, result, changes) => {
  expect(await host.apply(`module.run ${args}`)).toEqual([expect.objectContaining({ result, changes })]);
});

test('the return of a function that failed is in the comment when it is not in changes', async () => {
  const [{ comment }] = await host.apply('module.run {cmd.run_all: ["false"]}');
  expect(comment).toContain("'retcode': 1");
});
