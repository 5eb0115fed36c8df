import { ScratchHost } from './host.fixture';

let host;
beforeEach(() => (host = new ScratchHost()));
afterEach(() => {
  host.remove();
  delete process.env.DEPLOY_STAGE;
});

const show = 'cmd.run {name: "echo ${DEPLOY_STAGE-unset}."}';
const shownAfter = async (...states) => (await host.apply(...states, show)).at(-1).changes.stdout;

test('a variable lasts for its job, and no other', async () => {
  expect(await shownAfter('environ.setenv {name: DEPLOY_STAGE, value: 8}')).toBe('8.');
  expect(await shownAfter()).toBe('unset.');
});

test('update_minion reaches later jobs, which can empty or unset the variable for themselves', async () => {
  await host.apply('environ.setenv {name: DEPLOY_STAGE, value: canary, update_minion: True}');
  expect(await shownAfter('environ.setenv {name: DEPLOY_STAGE, value: False}')).toBe('.');
  expect(await shownAfter('environ.setenv {name: DEPLOY_STAGE, value: False, false_unsets: True}')).toBe('unset.');
  expect(await shownAfter('environ.setenv {value: {}, clear_all: True, false_unsets: True}')).toBe('unset.');
  expect(await shownAfter()).toBe('canary.');
});
