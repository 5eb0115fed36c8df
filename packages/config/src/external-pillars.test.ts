import { parseYaml } from '@brine/formats';
import { externalPillarsSchema } from './external-pillars';

const read = (text) => externalPillarsSchema.safeParse(parseYaml(text, 'master'));

test('sources keep their order, and an unknown name is a script', () => {
  const { data } = read('[cmd_json: {command: a}, own: 1, file_tree: {root_dir: /x}, cmd_yaml: b]');
  expect(data.map(({ kind, name }) => `${kind} ${name}`)).toEqual([
    'command cmd_json',
    'script own',
    'file_tree file_tree',
    'command cmd_yaml',
  ]);
});

test.each([
  ['[svn: [trunk]]', "no external pillar 'svn'"],
  ['[../own: 1]', "no external pillar '../own'"],
  ['[cmd_yaml: ]', 'cmd_yaml: expected a command'],
  ['[file_tree: {root_dir: /x, renderer_blacklist: []}]', 'no option renderer_blacklist'],
  ['cmd_yaml: x', 'expected a list'],
])('%s is refused', (text, message) => {
  expect(read(text).error.issues.map((issue) => issue.message)).toEqual([expect.stringContaining(message)]);
});
