import { ScratchRoot } from '../support/scratch-root';
import { DNF_PROGRAMS, EMPTY_DNF } from './packages';
import { changesOf, describeOnRoot, failed } from './stage';

const SET_UP = `${EMPTY_DNF}
  rpm_of loose 1.0; mkdir /brine/salt; mv /srv/rpms/noarch/loose* /brine/salt/loose.rpm
  for version in 1.0 1.5 2.0; do rpm_of app $version 'Requires: lib'; done
  for version in 1 2; do rpm_of kernel $version; done
  rpm_of lib 3.0 'Epoch: 1' 'Provides: engine'; rpm_of successor 1.0 'Obsoletes: loose < 2'
  createrepo_c -q /srv/rpms
  printf '[local]\\nname=local\\nbaseurl=file:///srv/rpms\\ngpgcheck=0\\n' > /etc/yum.repos.d/local.repo`;

let root;

const moved = (old, now) => ({ old, new: now });

/** The changes of states that do not touch each other's packages, which a dry run must have predicted. */
async function converge(...states) {
  const predicted = await root.predict(...states);
  const changes = changesOf(await root.apply(...states));
  expect(predicted.map(({ pchanges }) => pchanges)).toEqual(changes);
  return changes;
}

describeOnRoot('pkg with dnf', DNF_PROGRAMS, () => {
  beforeAll(async () => {
    root = await ScratchRoot.create();
    await root.sh(SET_UP);
  });
  afterAll(() => root?.remove());

  test('what cannot be installed is predicted to fail', async () => {
    expect(
      await root.predict(
        'pkg.installed {name: nowhere, refresh: False}',
        'pkg.installed {name: app, version: "3", refresh: False}',
      ),
    ).toMatchObject([failed('Unable to find a match: nowhere'), failed('available: 2.0-1, 1.5-1, 1.0-1')]);
  });

  test('packages come with their dependencies, at a version, held, or from a file', async () => {
    expect(
      await converge(
        'pkg.installed {pkgs: [app: "<2"], hold: True, fromrepo: local}',
        'pkg.installed {sources: [loose: salt://loose.rpm]}',
      ),
    ).toEqual([{ app: moved('', '1.5-1\nhold'), lib: moved('', '1:3.0-1') }, { loose: moved('', '1.0-1') }]);
  });

  test('a hold gives way only to update_holds', async () => {
    const results = await root.apply(
      'pkg.installed {pkgs: [app.noarch: 1.5, lib: 3.0, engine], hold: null, refresh: False}',
      'pkg.latest {name: app, refresh: False}',
      'pkg.installed {name: app, version: 1.0}',
      'pkg.installed {name: app, version: 1.0, update_holds: True, refresh: False}',
      'pkg.unheld {name: app}',
    );
    expect(changesOf(results)).toEqual([
      {},
      {},
      expect.stringContaining('update_holds'),
      { app: moved('1.5-1', '1.0-1') },
      { app: expect.objectContaining({ changes: moved('hold', '') }) },
    ]);
  });

  test('a kernel is added beside the old one, and a successor replaces what it obsoletes', async () => {
    await root.sh('rpm -i /srv/rpms/noarch/kernel-1-*');
    expect(await converge('pkg.latest {pkgs: [app, kernel, successor], refresh: False}')).toEqual([
      {
        app: moved('1.0-1', '2.0-1'),
        kernel: moved('1-1', '1-1,2-1'),
        loose: moved('1.0-1', ''),
        successor: moved('', '1.0-1'),
      },
    ]);
  });

  test('a removal takes one version of several, and dependencies that nothing else needs', async () => {
    expect(await converge('pkg.purged {pkgs: [app, kernel: 1]}')).toEqual([
      { app: moved('2.0-1', ''), kernel: moved('1-1,2-1', '2-1'), lib: moved('1:3.0-1', '') },
    ]);
  });
});
