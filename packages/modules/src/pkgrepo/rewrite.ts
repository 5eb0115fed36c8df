import { rm } from 'node:fs/promises';
import { BrineError, describeError, type Dict } from '@brine/core';
import type { ChangePlan, Resource } from '@brine/functions';
import { findParents, withFolders } from '../file/folders';
import { entryAt, followLinks } from '../host/paths';
import { replaceFile } from '../host/replace-file';
import { checkRoot } from '../pkg/transaction';

/** What a file should hold. With no bytes, it should go. */
export interface Rewrite {
  readonly path: string;
  readonly bytes: Buffer | undefined;
}

interface RepositoryChange {
  readonly rewrites: readonly Rewrite[];
  readonly changes: Dict;
  readonly pending: string;
  readonly done: string;
  /** What follows the rewrites. It goes to the network, so nobody can tell whether it will succeed. */
  readonly afterwards?: (() => Promise<unknown>) | undefined;
}

export function planRewrites({ rewrites, changes, pending, done, afterwards }: RepositoryChange): ChangePlan {
  checkRoot();
  const creates = rewrites.flatMap(({ path, bytes }): Resource[] => (bytes ? [{ kind: 'file', name: path }] : []));
  return {
    kind: 'change',
    comment: pending,
    changes,
    creates,
    alters: rewrites.map(({ path, bytes }) => ({ path, becomes: bytes ?? 'absent' })),
    expected: afterwards ? null : true,
    hasUnknownEffects: true,
    async apply() {
      for (const rewrite of rewrites) await write(rewrite);
      try {
        await afterwards?.();
        return { result: true, comment: done, changes };
      } catch (error) {
        if (!(error instanceof BrineError)) throw error;
        return { result: false, comment: `${done}, but then ${describeError(error)}`, changes };
      }
    },
  };
}

/** Whatever the umask, anyone can read what is new, since apt checks signatures as a user of its own. */
async function write({ path, bytes }: Rewrite): Promise<void> {
  if (!bytes) return rm(path, { force: true });
  const target = followLinks(path);
  const permissions = entryAt(target) ? {} : { mode: 0o644 };
  await withFolders(findParents(target, true).toMake, { mode: 0o755 }, () => replaceFile(target, bytes, permissions));
}
