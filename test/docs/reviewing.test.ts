import fs from 'node:fs';
import { docPage } from '../support/doc-page';
import { Fleet } from '../support/fleet';
import { builtCommands, runProgram } from '../support/programs';

const [guide] = docPage('reviewing.md').split('\n## Reference\n');
const steps = [...guide.matchAll(/^(?:`(\S+)`:\n\n```\w+|```console)\n(.*?)^```/gms)].map(([, file, text]) => ({
  file,
  text,
}));
const firstSession = steps.findIndex(({ file }) => file === undefined);
const JID_SHOWN = '20261229101500123000';

let fleet;
let jid = JID_SHOWN;

/** The minions share this machine, so each keeps its file under its own root. */
function save({ file, text }) {
  fleet.write({ [`site/${file}`]: text.replace('name: /etc/', "name: {{ opts.root_dir.rstrip('/') }}/etc/") });
}

async function run(line) {
  const env = { PATH: `${builtCommands}:${process.env.PATH}`, SALT_CONFIG_DIR: fleet.path('master') };
  const script = `exec 2>&1; ${line.replace(JID_SHOWN, jid)}`;
  const { code, stdout } = await runProgram('sh', ['-c', script], { cwd: fleet.path('site'), env });
  jid = /plan=(\d{20})/.exec(stdout)?.[1] ?? jid;
  // The formatter leaves no space at the end of a line of the page.
  const shown = stdout
    .replace(/ +$/gm, '')
    .replace(/\b\d{20}\b/g, JID_SHOWN)
    .replaceAll(`${fleet.folder}/`, '');
  return { code, shown: shown.replace(/(web\d|<minion id>)\/etc\//g, '/etc/') };
}

beforeAll(async () => {
  fleet = await Fleet.create();
  const roots = {
    file_roots: { base: [fleet.path('site/salt')] },
    pillar_roots: { base: [fleet.path('site/pillar')] },
  };
  fleet.write({ 'master/master.d/roots.conf': JSON.stringify(roots) });
  steps.slice(0, firstSession).forEach(save);
  await fleet.startMaster();
  const tier = (name) => ({ grains: { tier: name }, enable_fqdns_grains: false });
  await fleet.startMinions({ web1: tier('live'), web2: tier('live'), web3: tier('canary') });
  await run(`git init -qb main; git config user.name test; git config user.email test@example.com
    git config commit.gpgsign false; salt '*' state.apply`);
});
afterAll(() => fleet.remove());

test('the guide, from the first check to the plan applied', async () => {
  const failing = [];
  for (const step of steps.slice(firstSession)) {
    if (step.file) save(step);
    for (const [, line, shown] of step.file ? [] : step.text.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm)) {
      const result = await run(line);
      expect(`$ ${line}\n${result.shown}`).toBe(`$ ${line}\n${shown}`);
      if (result.code !== 0) failing.push([line.split(' --')[0], result.code]);
    }
  }
  expect(failing).toEqual([
    ['brine check', 1],
    ['brine diff main workers', 1],
  ]);
  expect(fs.readFileSync(fleet.path('web3/etc/shop.conf'), 'utf8')).toContain('port = 8080\nworkers = 4\n');
});
