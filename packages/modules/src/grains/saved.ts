import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { BrineError, dict, isDict, type Dict } from '@brine/core';
import { decodeText, dumpYaml, parseYaml } from '@brine/formats';
import type { HostContext } from '@brine/functions';
import { followLinks, targetAt } from '../host/paths';
import { writeSettingsFile } from '../host/settings-file';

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
  writeSettingsFile(path, dumpYaml(update(read(path)), { flow: false }));
  update(grains);
  return updates;
}

function read(path: string): Dict {
  const saved = (targetAt(path) && parseYaml(decodeText(readFileSync(path), path), path)) ?? dict();
  if (!isDict(saved)) throw new BrineError(`${path} does not hold a mapping, so it was left as it is`);
  return saved;
}
