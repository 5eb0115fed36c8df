import { randomUUID } from 'node:crypto';
import { BrineError } from '@brine/core';
import type { HostContext } from '@brine/functions';
import { Accounts, type User } from '../host/accounts';
import { runProcess, type Launch } from '../host/process';
import { which } from '../host/query';

const LOGIN_SECONDS = 30;

/** Who a command runs as. */
export interface Identity {
  readonly user: User;
  readonly gid: number;
  readonly groups: readonly number[];
}

/**
 * Node can start a child under another user, but only with no supplementary groups. This small program sets them.
 * The command's environment reaches it as data, so that nothing in a user's profile can steer it while it is root.
 */
const GROUP_SETTER = `
  const { program, args, cwd, env, uid, gid, groups } = JSON.parse(process.env.BRINE_LAUNCH);
  process.chdir(cwd);
  process.setgroups(groups);
  process.setgid(gid);
  process.setuid(uid);
  const { status, signal, error } = require('node:child_process').spawnSync(program, args, { env, stdio: 'inherit' });
  if (error) console.error(error.message);
  if (signal) process.kill(process.pid, signal);
  process.exitCode = status ?? 126;
`;

export async function findIdentity(
  runas: string | undefined,
  group: string | undefined,
): Promise<Identity | undefined> {
  if (!runas && !group) return undefined;
  const accounts = new Accounts();
  const name = runas === undefined || runas === '' ? String(process.getuid?.()) : runas;
  const user = await accounts.user(name);
  if (!user) throw new BrineError(`the user ${name} does not exist`);
  const gid = group ? (await accounts.group(group))?.gid : user.gid;
  if (gid === undefined) throw new BrineError(`the group ${group ?? ''} does not exist`);
  if (process.getuid?.() === 0) return { user, gid, groups: await accounts.groupsOf(user) };
  if (user.uid === process.getuid?.() && (!group || gid === process.getgid?.())) return undefined;
  throw new BrineError('only root can run a command as another user or group');
}

export function launchAs({ user, gid, groups }: Identity, launch: Launch): Launch {
  if (groups.every((other) => other === gid)) return { ...launch, uid: user.uid, gid };
  const env = { BRINE_LAUNCH: JSON.stringify({ ...launch, uid: user.uid, gid, groups }) };
  return { program: process.execPath, args: ['-e', GROUP_SETTER], cwd: '/', env };
}

/** The variables that a user has after logging in. */
export async function loginEnvironment(user: User, shell: string, context: HostContext): Promise<NodeJS.ProcessEnv> {
  const basics = { HOME: user.home, USER: user.name, LOGNAME: user.name };
  const program = which('su');
  if (program === undefined) return basics;
  // A profile may print anything, so the variables stand between two marks.
  const mark = randomUUID();
  const args = ['-s', shell, '-', user.name, '-c', `printf ${mark}; env -0; printf ${mark}`];
  const options = { output: 'apart', timeoutSeconds: LOGIN_SECONDS, signal: context.signal } as const;
  const { stdout } = await runProcess({ program, args, cwd: '/', env: process.env }, options);
  const [, listing, end] = stdout.toString().split(mark);
  if (listing === undefined || end === undefined) {
    context.log.warn(`The login environment of ${user.name} cannot be read, so the command runs without it`);
    return basics;
  }
  const variables = [...listing.matchAll(/([^=\0]+)=([^\0]*)\0/g)].map(
    ([, name = '', value]) => [name, value] as const,
  );
  return { ...Object.fromEntries(variables), ...basics };
}
