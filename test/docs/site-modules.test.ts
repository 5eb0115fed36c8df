import fs from 'node:fs';
import path from 'node:path';
import { Fleet } from '../support/fleet';

const page = fs.readFileSync(path.join(__dirname, '../../docs/site-modules.md'), 'utf8');

const files = [...page.matchAll(/^`(_\w+\/.*)`:\n\n```\w+\n([^]*?)^```/gm)].map(([, name, text]) => [name, text]);
const commands = [...page.matchAll(/^\$ salt-call (.*)\n(.*)/gm)].map(([, line, shown]) => ({ line, shown }));

it('every example on the page is one that runs here', () => {
  expect(files).toHaveLength(page.match(/^```(js|sh)$/gm).length);
  expect(commands).toHaveLength(page.match(/^\$ /gm).length);
});

it.each(['masterless', 'through a master'])('the examples print what the page shows, %s', async (how) => {
  const fleet = await Fleet.create({ files: Object.fromEntries(files.map(([name, text]) => [`salt/${name}`, text])) });
  try {
    fs.chmodSync(fleet.path('salt/_grains/rack.sh'), 0o755);
    fs.mkdirSync(fleet.path('app'));
    fleet.configureMinion('web1', how === 'masterless' ? { file_client: 'local', ...fleet.roots } : {});
    if (how !== 'masterless') await fleet.startMaster();
    for (const { line, shown } of commands) {
      const { stdout, stderr } = await fleet.saltCall(
        'web1',
        ...line.replace('/srv/app', fleet.path('app')).split(' '),
      );
      const leavesPlan = how !== 'masterless' && line.includes('test=True');
      expect(stderr).toMatch(leavesPlan ? /^To apply this dry run .* plan=\d{20}\n$/ : /^$/);
      expect(stdout.split('\n')).toContain(shown);
    }
  } finally {
    await fleet.remove();
  }
});
