import { lstatSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { BrineError, describeError, syncFolder } from '@brine/core';
import { correctPermissions } from '../file/permissions';
import { targetAt } from './paths';
import { modeOf, temporaryPath } from './replace-file';

/** Replaces one of the minion's own config files in one step, without waiting. It keeps its owner and mode. */
export function writeSettingsFile(path: string, contents: string, newMode = 0o666): void {
  const old = targetAt(path);
  const draft = temporaryPath(dirname(path));
  try {
    writeFileSync(draft, contents, { flag: 'wx', mode: old ? 0o600 : newMode, flush: true });
    if (old) correctPermissions(draft, lstatSync(draft), { uid: old.uid, gid: old.gid, mode: modeOf(old) });
    renameSync(draft, path);
  } catch (cause) {
    rmSync(draft, { force: true });
    throw new BrineError(`${path} cannot be written: ${describeError(cause)}`, { cause });
  }
  syncFolder(dirname(path));
}
