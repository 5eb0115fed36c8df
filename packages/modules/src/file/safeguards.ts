import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { BrineError } from '@brine/core';
import type { PlanContext, StoredData } from '@brine/functions';
import { findIdentity } from '../cmd/identity';
import { usualOptions } from '../cmd/parameters';
import { runCommand } from '../cmd/run';
import { quoteWord } from '../cmd/words';
import { createFile, temporaryPath, type Permissions } from '../host/replace-file';

interface CheckOptions {
  readonly check_cmd: readonly string[];
  readonly tmp_dir: string | undefined;
  readonly tmp_ext: string;
}

/** A blank command is none: with the path after it, it would run the file. */
export function checksOf({ check_cmd }: CheckOptions): string[] {
  return check_cmd.map((command) => command.trim()).filter((command) => command !== '');
}

/** Has each `check_cmd` look at a copy of a new file, and throws if one objects. */
export async function checkNewFile(
  data: StoredData,
  permissions: Permissions,
  args: CheckOptions,
  context: PlanContext,
): Promise<void> {
  const commands = checksOf(args);
  if (commands.length === 0) return;
  const options = { ...usualOptions(), python_shell: true, redirect_stderr: true };
  const copy = temporaryPath(args.tmp_dir ?? tmpdir(), args.tmp_ext);
  const uid = (await findIdentity(context.runas, undefined))?.user.uid ?? permissions.uid;
  await createFile(copy, data, { uid, gid: permissions.gid, mode: (permissions.mode ?? 0o600) & 0o700 });
  try {
    for (const command of commands) {
      const { retcode, stdout } = await runCommand(`${command} ${quoteWord(copy)}`, options, context);
      if (retcode) throw new BrineError(`check_cmd "${command}" exited with ${retcode}\n${stdout}`.trimEnd());
    }
  } finally {
    await rm(copy, { force: true });
  }
}
