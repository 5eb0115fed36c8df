import { ScratchFolder, ScratchTree } from './tree.fixture';

let folder;
beforeEach(() => (folder = new ScratchFolder()));
afterEach(() => folder.remove());

test.each([
  ['x:\n\u00a0\u00a0test.nop: []\n', 's.sls:2:1: no-break spaces indent this line'],
  ['{{ “a” }}', "s.sls:1:4: unexpected character '“'; use straight quotes"],
  ['{% if a && b %}{% endif %}', "unexpected character '&'; write 'and'"],
  ['{% if !a %}{% endif %}', "unexpected character '!'; write 'not'"],
  ['{{ a ? 1 : 2 }}', "write 'A if CONDITION else B'"],
])('%j gets a message that names the cause', async (text, message) => {
  folder.write({ 'salt/s.sls': text });
  expect((await new ScratchTree(folder).errors('s')).join('\n')).toContain(message);
});
