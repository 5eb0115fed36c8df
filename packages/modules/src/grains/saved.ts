import { lstatSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { BrineError, describeError, dict, isDict, syncFolder, type Dict } from '@brine/core';
import { decodeText, dumpYaml, parseYaml } from '@brine/formats';
import type { HostContext } from '@brine/functions';
import { correctPermissions } from '../file/permissions';
import { followLinks, targetAt } from '../host/paths';
import { modeOf, temporaryPath } from '../host/replace-file';

/**
 * Writes `updates` to the grains file and then to the grains in use. With `removesNone`, None removes a grain.
 * It never waits, so that two jobs of one minion cannot lose each other's change.
 */
export function saveGrains(updates: Dict, removesNone: boolean, { opts, grains }: HostContext): Dict {
  const folder = opts.get('config_dir');
  if (typeof folder !== 'string') throw new BrineError('grains cannot be saved, because config_dir is not set');
  const path = followLinks(join(folder, 'grains'));
  const update = (target: Dict): Dict => {
    for (const [name, value] of updates) {
      if (value === null && removesNone) target.delete(name);
      else target.set(name, value);
    }
    return target;
  };
  write(path, dumpYaml(update(read(path)), { flow: false }));
  update(grains);
  return updates;
}

function read(path: string): Dict {
  const saved = (targetAt(path) && parseYaml(decodeText(readFileSync(path), path), path)) ?? dict();
  if (!isDict(saved)) throw new BrineError(`${path} does not hold a mapping, so it was left as it is`);
  return saved;
}

function write(path: string, contents: string): void {
  const old = targetAt(path);
  const draft = temporaryPath(dirname(path));
  try {
    writeFileSync(draft, contents, { flag: 'wx', mode: old ? 0o600 : 0o666, flush: true });
    if (old) correctPermissions(draft, lstatSync(draft), { uid: old.uid, gid: old.gid, mode: modeOf(old) });
    renameSync(draft, path);
  } catch (cause) {
    rmSync(draft, { force: true });
    throw new BrineError(`${path} cannot be written: ${describeError(cause)}`, { cause });
  }
  syncFolder(dirname(path));
}
