import { builtCommands } from '../support/programs';
import { SHARED } from '../support/scratch-root';
import { waitFor } from '../support/wait';
import { testOnRoot } from './stage';

const FLEET = `${SHARED}/fleet`;
const DAEMON = '--pidfile /run/minion.pid';

// Like Debian's scripts, this one waits for the old daemon to end before it starts the new.
const INIT_SCRIPT = `#!/bin/sh
PATH=$PATH:${process.execPath.replace(/\/node$/, '')}
case $1 in
  start) start-stop-daemon --start ${DAEMON} --make-pidfile --background --startas ${builtCommands}/salt-minion -- -c ${FLEET};;
  restart) start-stop-daemon --stop ${DAEMON} --retry 60; $0 start;;
  status) start-stop-daemon --status ${DAEMON};;
esac
`;

testOnRoot('a run that restarts the service of its own minion goes on, and returns', ['service'], async (root) => {
  const roots = { file_roots: { base: [`${SHARED}/salt`] }, pillar_roots: {} };
  root.write({
    script: INIT_SCRIPT,
    'fleet/master': JSON.stringify({ root_dir: '/tmp/master', interface: '127.0.0.1', auto_accept: true, ...roots }),
    'fleet/minion': JSON.stringify({ root_dir: '/tmp/minion', id: 'web1', master: '127.0.0.1' }),
    'salt/restart.sls': `edit: test.succeed_with_changes
salt-minion: {service.running: [watch: [edit]]}
sleep 1: cmd.run`,
  });
  await root.sh(`install ${SHARED}/script /etc/init.d/salt-minion
    setsid -f ${builtCommands}/salt-master -c ${FLEET} >/dev/null 2>&1; service salt-minion start`);
  const salt = (...args) => root.run(`${builtCommands}/salt`, '-c', FLEET, '--out=json', 'web1', ...args);
  const answeringPid = async () => {
    const { code, stdout } = await salt('grains.get', 'pid');
    return code === 0 ? JSON.parse(stdout).web1 : undefined;
  };
  const old = await waitFor('the minion', answeringPid);

  const { web1 } = JSON.parse((await salt('state.apply', 'restart')).stdout);
  expect(Object.values(web1).map(({ result, comment }) => [result, comment])).toEqual([
    [true, 'Success!'],
    [true, 'Service salt-minion is being restarted'],
    [true, 'Command "sleep 1" run'],
  ]);
  await waitFor('a new daemon', async () => ((await answeringPid()) ?? old) !== old);
});
