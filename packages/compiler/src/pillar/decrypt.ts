import type { TreeSettings } from '@brine/config';
import { isDict, isList, traverse, type Dict, type Value } from '@brine/core';
import type { Decrypter } from '@brine/render';
import type { ReportFault } from './pillar-files';

/** Decrypts, in place, the parts of a whole pillar that `decrypt_pillar` names. */
export async function decryptPaths(
  pillar: Dict,
  settings: TreeSettings,
  decrypter: Decrypter,
  report: ReportFault,
): Promise<void> {
  const { decrypt_pillar: paths, decrypt_pillar_default: usualCipher, decrypt_pillar_delimiter: delimiter } = settings;
  for (const [path, cipher] of paths) {
    const value = traverse(pillar, path, delimiter);
    if (value === undefined) continue;
    const cut = path.lastIndexOf(delimiter);
    const parent = cut < 0 ? pillar : traverse(pillar, path.slice(0, cut), delimiter);
    try {
      const plain = await decrypter.decrypt(cipher ?? usualCipher, { value, placeOf: () => undefined });
      if (plain !== value) replaceIn(parent, value, plain);
    } catch (error) {
      report(`Failed to decrypt pillar key '${path}'`, error);
    }
  }
}

/** A path may end at a number, or at a key of a mapping within a list, so the value is easier to find than its key. */
function replaceIn(parent: Value | undefined, old: Value, next: Value): void {
  if (isDict(parent)) {
    for (const [key, value] of parent) if (value === old) parent.set(key, next);
  } else if (isList(parent)) {
    for (const [index, item] of parent.entries()) {
      if (item === old) parent[index] = next;
      else if (isDict(item)) replaceIn(item, old, next);
    }
  }
}
