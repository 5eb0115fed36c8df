import { silentLogger } from '@brine/core';
import { compileHostOf, hostOf, ScratchFolder, ScratchTree, yaml } from './tree.fixture';

let folder;
beforeEach(() => (folder = new ScratchFolder()));
afterEach(() => folder.remove());

const facts = { id: 'web1', grains: yaml(), opts: yaml() };

function debugLog() {
  const lines = [];
  const keep = (line) => lines.push(line);
  return { ...silentLogger, debug: keep, error: keep, isLevelEnabled: () => true, text: () => lines.join('\n') };
}

test("a compile's own log gets the rendered text, even when the result is cached", async () => {
  folder.write({ 'salt/s.sls': 'id-{{ 6 * 7 }}: test.nop' });
  const tree = new ScratchTree(folder);
  await tree.catalog('s');
  const log = debugLog();
  const request = { source: { kind: 'sls', names: ['s'] }, goal: 'catalog', test: false };
  await tree.compiler.compile(facts, request, yaml(), compileHostOf(), log);
  expect(log.text()).toContain('id-42: test.nop');
});

test.each([
  ['', false],
  ['pillar_safe_render_error: false', true],
])("with the master's config '%s', that rendered pillar reaches the asker's log is %s", async (config, isShown) => {
  folder.write({ 'pillar/top.sls': "base: {'*': [p]}", 'pillar/p.sls': '# {{ 6 * 7 }} is secret\na: 1' });
  const log = debugLog();
  await new ScratchTree(folder, config).compiler.compilePillar(facts, {}, () => hostOf({}), log);
  expect(log.text().includes('42 is secret')).toBe(isShown);
});
