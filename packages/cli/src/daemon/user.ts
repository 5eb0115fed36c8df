import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { userInfo } from 'node:os';
import path from 'node:path';
import type { DaemonSettings } from '@brine/config';
import { BrineError, makePrivateFolder } from '@brine/core';

/** Honours the `user` setting: root makes the daemon's folders for that user, and then becomes it. */
export function becomeUser({ user, pki_dir, cachedir, sock_dir }: DaemonSettings): void {
  if (user === undefined || user === userInfo().username) return;
  if (process.getuid?.() !== 0) {
    throw new BrineError(`the setting 'user' is ${user}, so this must be started by ${user} or by root`);
  }
  const [uid, gid] = [idOf(user, '-u'), idOf(user, '-g')];
  for (const folder of [pki_dir, path.join(cachedir, 'brine'), path.join(sock_dir, 'brine')]) {
    if (!fs.existsSync(folder)) fs.chownSync(makePrivateFolder(folder), uid, gid);
  }
  process.setgroups?.(ask(user, '-G').split(' ').map(Number));
  process.setgid?.(gid);
  process.setuid?.(uid);
  Object.assign(process.env, { USER: user, LOGNAME: user, HOME: userInfo().homedir });
}

export function assertUserExists(user: string): void {
  if (user !== userInfo().username) idOf(user, '-u');
}

function idOf(user: string, flag: string): number {
  return Number(ask(user, flag));
}

function ask(user: string, flag: string): string {
  try {
    return execFileSync('id', [flag, '--', user], { encoding: 'utf8', stdio: 'pipe' }).trim();
  } catch (error) {
    throw new BrineError(`the setting 'user' names ${user}, and this host has no such user`, { cause: error });
  }
}
