import fs from 'node:fs';
import path from 'node:path';
import { builtCommands, runProgram } from '../support/programs';
import { removeFolder, scratchFolder, writeFiles } from '../support/scratch';

const checkout = path.join(__dirname, '../..');
const page = fs.readFileSync(path.join(checkout, 'docs/transforms.md'), 'utf8');

const examples = [...page.matchAll(/^### (.*?)\n(.*?)(?=^##)/gms)].map(([, title, text]) => {
  const block = (language) => new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'ms').exec(text)?.[1];
  const files = [...text.matchAll(/^\| `(.*?)` +\| (\d+) +\| (.*?) +\|$/gm)].map(([, ...cells]) => cells);
  const [, file] = /`(_transforms\/.*?)`/.exec(text);
  return { title, file, script: block('js'), sls: block('yaml'), refusal: block('text'), files };
});

let folder;
beforeEach(() => (folder = scratchFolder()));
afterEach(() => removeFolder(folder));

it('has four examples, each with an outcome', () => {
  expect(examples.filter(({ refusal, files }) => refusal ?? files.length > 0)).toHaveLength(4);
});

it.each(examples)('"$title" runs as the page says', async ({ file, script, sls, refusal, files }) => {
  const app = path.join(folder, 'app');
  const placed = (text) => text.replaceAll('/srv/app', app);
  fs.mkdirSync(app);
  writeFiles(folder, {
    minion: JSON.stringify({ id: 'web1', root_dir: folder, file_roots: { base: [path.join(folder, 'salt')] } }),
    'salt/example.sls': placed(sls),
    [`salt/${file}`]: placed(script),
  });
  const args = ['-c', folder, '--local', '--out=json', 'state.apply', 'example'];
  const { code, stdout } = await runProgram(path.join(builtCommands, 'salt-call'), args);
  expect(code).toBe(refusal ? 1 : 0);
  if (refusal) {
    expect(JSON.parse(stdout).local).toEqual([expect.stringContaining(placed(refusal))]);
    expect(fs.readdirSync(app)).toEqual([]);
  }
  const found = ([name]) => [
    name,
    (fs.statSync(path.join(app, name)).mode & 0o777).toString(8),
    fs.readFileSync(path.join(app, name), 'utf8').trim(),
  ];
  expect(files.map(found)).toEqual(files);
});

it("the package's types accept the examples, and refuse a misspelt stage", async () => {
  writeFiles(folder, {
    ...Object.fromEntries(examples.map(({ file, script }) => [file, script])),
    '_transforms/wrong.mjs': examples[3].script.replace("'minion'", "'minon'"),
    'node_modules/brine/package.json': fs.readFileSync(path.join(checkout, 'package.json'), 'utf8'),
    'tsconfig.json': JSON.stringify({
      compilerOptions: {
        strict: true,
        checkJs: true,
        noEmit: true,
        skipLibCheck: true,
        module: 'nodenext',
        lib: ['es2022'],
      },
      include: ['_transforms'],
    }),
  });
  fs.symlinkSync(path.dirname(builtCommands), path.join(folder, 'node_modules/brine/dist'));
  const { stdout } = await runProgram(path.join(checkout, 'node_modules/.bin/tsc'), [], { cwd: folder });
  expect(stdout.match(/^\S.*/gm)).toEqual([expect.stringMatching(/^_transforms\/wrong\.mjs.*"minon"/)]);
});
