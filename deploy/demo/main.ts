// Usage: npm run demo [-- --keep]
import path from 'node:path';
import { parseArgs } from 'node:util';
import { builtCommands } from '../../test/support/programs';
import { DemoFleet } from './fleet';

const MAIN_JOB = "salt 'G@os:linux and not web*' state.apply";

function tour(fleet: DemoFleet): void {
  const show = (remark: string, commandLine: string): void => {
    console.log(`\n# ${remark}\n$ ${commandLine}`);
    fleet.shell(commandLine, 'inherit');
  };
  show('Three minions have sent their keys.', 'salt-key --accept-all --yes');
  show('The main job. web1 does not match, so it never hears of it.', MAIN_JOB);
  show('Again: nothing changes.', `${MAIN_JOB} --state-output=terse`);
  const [jid] = /\d{20}/.exec(fleet.shell('salt-run jobs.list_jobs', 'pipe')) ?? [];
  show('The master has kept the first run.', `salt-run jobs.lookup_jid ${jid ?? ''} --state-output=terse`);
}

function leaveRunning({ daemons, environment, commands, folder, login }: DemoFleet, consoleAddress: string): void {
  for (const daemon of daemons) daemon.unref();
  console.log(`
The fleet is still up. Its tree is in ${folder}/salt. To talk to it:

    export PATH='${commands}':"$PATH" SALT_CONFIG_DIR='${environment.SALT_CONFIG_DIR ?? ''}'
    salt '*' test.ping

Its console is at ${consoleAddress}, where web1 still has a plan to review and apply:

    user      ${login.user}
    password  ${login.password}

To stop it:

    kill ${daemons.map(({ pid }) => pid).join(' ')} && rm -rf '${folder}'`);
}

async function main(): Promise<void> {
  const { keep } = parseArgs({ options: { keep: { type: 'boolean' } } }).values;
  const fleet = new DemoFleet(builtCommands);
  // The daemons are detached, so Ctrl-C does not reach them. Catching it lets the clean-up below run.
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => (process.exitCode = 130));
  let consoleAddress: string | undefined;
  try {
    console.log(`Starting a master and three minions in ${fleet.folder}`);
    await fleet.start(path.resolve('deploy/demo/tree'), { web1: 'web', db1: 'database', cache1: 'cache' });
    tour(fleet);
    if (keep) consoleAddress = await fleet.startApi();
  } finally {
    if (consoleAddress) leaveRunning(fleet, consoleAddress);
    else await fleet.remove();
  }
  if (!keep)
    console.log(
      '\nThe fleet is stopped and its folder removed. With `npm run demo -- --keep` it stays up, with its web console.',
    );
}

main().catch((error: unknown) => {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
});
