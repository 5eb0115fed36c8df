import { Fleet } from '../support/fleet';
import { Repository } from '../support/repository';
import { MINION, withFleet } from './fleets';
import { allSucceeded, ratioRow, type Row, type Timed } from './measure';
import { sitesTree, STATES_A_SITE } from './trees';

const SITES = 50;
const OTHER_FILES = 2000;
const TAGS = 200;
const ROUNDS = 15;
const BOUND = { atMost: 1.2 };

/** Or the top file of each tag would be rendered too, as in Salt, and that is another run. */
const ONE_TOP = { state_top_saltenv: 'base' };

const FILES = {
  ...sitesTree(SITES),
  'salt/top.sls': "base: {'*': [sites]}\n",
  'salt/_modules/app.js': 'export default () => [];\n',
  ...Object.fromEntries(Array.from({ length: OTHER_FILES }, (_, n) => [`salt/other/${n % 50}/${n}.conf`, `${n}\n`])),
};

/** The same highstate from a repository with many tags and from plain folders, through a master and without one. */
export async function git(): Promise<Row[]> {
  const holder = await Fleet.create();
  const repository = new Repository(holder.path('site'));
  repository.commit(FILES);
  for (let tag = 0; tag < TAGS; tag++) repository.git('tag', `v${tag}`);
  const master = {
    ...ONE_TOP,
    fileserver_backend: ['gitfs'],
    gitfs_remotes: [{ [repository.folder]: [{ root: 'salt' }] }],
    ext_pillar: [{ git: [{ [`master ${repository.folder}`]: [{ root: 'pillar' }] }] }],
    gitfs_update_interval: 3600,
  };
  try {
    return await withFleet({ master }, (fromGit) =>
      withFleet({ files: FILES, master: ONE_TOP }, async (plain) => {
        await fromGit.run('salt-run', 'fileserver.update');
        const row = (work: string, timed: (fleet: Fleet) => Timed, bound?: Row['bound']) =>
          ratioRow(`${work}: from git / from folders`, ROUNDS, [timed(fromGit), timed(plain)], bound);
        const rows = [
          await row('test.ping', ping, BOUND),
          await row(`highstate of ${SITES * STATES_A_SITE} states`, highstate, BOUND),
          await row('the same, masterless', masterless, BOUND),
        ];
        fromGit.write({ 'local/minion.d/git.conf': 'gitfs_update_interval:\n' });
        return [...rows, await row('the same, with a fetch before it', masterless)];
      }),
    );
  } finally {
    await holder.remove();
  }
}

const isRight = allSucceeded(SITES * STATES_A_SITE);

function ping(fleet: Fleet): Timed {
  return { run: () => fleet.salt(MINION, 'test.ping'), isRight: (stdout) => stdout.includes('True') };
}

function highstate(fleet: Fleet): Timed {
  return { run: () => fleet.salt('--out=json', MINION, 'state.apply'), isRight };
}

function masterless(fleet: Fleet): Timed {
  return { run: () => fleet.saltCall('local', '--out=json', 'state.apply'), isRight };
}
