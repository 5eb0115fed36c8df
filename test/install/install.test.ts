import fs from 'node:fs';
import path from 'node:path';
import { Fleet } from '../support/fleet';
import { runProgram } from '../support/programs';
import { removeFolder, scratchFolder } from '../support/scratch';

const FIVE_MINUTES = 300_000;

// Each install fetches and builds the last commit anew, so only CI pays for them.
const inCi = process.env.CI === 'true' ? describe : describe.skip;

inCi('installed outside the checkout (only with CI=true)', () => {
  let folder;
  beforeEach(() => (folder = scratchFolder()));
  afterEach(() => removeFolder(folder));

  async function succeed(program, args, cwd = folder) {
    const flags = program === 'npm' ? ['--prefer-offline', '--no-audit', '--no-fund'] : [];
    const { code, stdout, stderr } = await runProgram(program, [...args, ...flags], { cwd });
    if (code !== 0) throw new Error(`${program} ${args.join(' ')} failed:\n${stdout}${stderr}`);
    return stdout;
  }

  async function expectMainJobToRun(commands) {
    const files = {
      'salt/top.sls': "base: {'*': [hello]}",
      'salt/hello.sls': '{{ opts.root_dir }}/hello:\n  file.managed: [contents: {{ grains.id }}]',
    };
    const fleet = await Fleet.create({ commands, files });
    try {
      await fleet.startMaster();
      await fleet.startMinions({ db1: {}, web1: {} });
      expect(await fleet.salt('G@os:linux and not web*', 'state.apply')).toMatchObject({ code: 0, stderr: '' });
      expect(fs.readFileSync(fleet.path('db1/hello'), 'utf8')).toBe('db1\n');
      expect(fs.existsSync(fleet.path('web1/hello'))).toBe(false);
    } finally {
      await fleet.remove();
    }
  }

  test(
    'from the tarball of npm pack, the commands run the main job',
    async () => {
      const clone = path.join(folder, 'clone');
      await succeed('git', ['clone', '--quiet', process.cwd(), clone]);
      const tarball = (await succeed('npm', ['pack', `--pack-destination=${folder}`], clone)).trim().split('\n').at(-1);
      removeFolder(clone);
      await succeed('npm', ['install', '--global', `--prefix=${folder}/prefix`, `./${tarball}`]);
      await expectMainJobToRun(path.join(folder, 'prefix/bin'));
    },
    FIVE_MINUTES,
  );

  test(
    'from a git URL, the commands run the main job',
    async () => {
      await succeed('npm', [
        'install',
        '--global',
        '--install-links',
        `--prefix=${folder}/prefix`,
        `git+file://${process.cwd()}`,
      ]);
      await expectMainJobToRun(path.join(folder, 'prefix/bin'));
    },
    FIVE_MINUTES,
  );
});
