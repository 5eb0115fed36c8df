import fs from 'node:fs';
import path from 'node:path';
import { builtCommands, runProgram } from '../support/programs';
import { removeFolder, scratchFolder, writeFiles } from '../support/scratch';

const page = fs.readFileSync(path.join(__dirname, '../../docs/requisites.md'), 'utf8');

const examples = [...page.matchAll(/^```yaml\n(.*?)^```\n\n(.*?)\n\n/gms)].map(([, sls, table]) => {
  const cellsOf = (line) => line.split('|').map((cell) => cell.trim().replaceAll('`', ''));
  const rows = table.split('\n').slice(2).map(cellsOf);
  const runs = [2, 3].map((column) => rows.filter((row) => row[column]).map((row) => [row[1], row[column]]));
  return { title: sls.split(':')[0], sls, runs };
});

function outcomeOf({ result, changes, comment }) {
  if (result === false) return 'failed';
  if (comment.includes('not run')) return 'not run';
  return Object.keys(changes).length > 0 ? 'changed' : 'unchanged';
}

let folder;
beforeEach(() => {
  folder = scratchFolder();
});
afterEach(() => removeFolder(folder));

it('every example on the page has a table of outcomes', () => {
  expect(examples).toHaveLength(page.split('```yaml').length - 1);
  for (const { runs } of examples) expect(runs[0].length).toBeGreaterThan(1);
});

it.each(examples)('the example that starts with $title runs as its table says', async ({ sls, runs }) => {
  const app = path.join(folder, 'app');
  fs.mkdirSync(app);
  writeFiles(folder, {
    minion: JSON.stringify({ id: 'web1', root_dir: folder, file_roots: { base: [path.join(folder, 'salt')] } }),
    'salt/example.sls': sls.replaceAll('/srv/app', app),
  });
  for (const expected of runs) {
    const args = ['-c', folder, '--local', '--out=json', 'state.apply', 'example'];
    const { stdout } = await runProgram(path.join(builtCommands, 'salt-call'), args);
    const states = Object.values(JSON.parse(stdout.replaceAll(app, '/srv/app')).local);
    states.sort((a, b) => a.__run_num__ - b.__run_num__);
    expect(states.map((state) => [state.__id__, outcomeOf(state)])).toEqual(expected);
  }
});
