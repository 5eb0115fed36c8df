import type { Stats } from 'node:fs';
import { dirname } from 'node:path';
import type { Alteration } from '@brine/functions';
import type { AnyContext } from '../host/context';
import { absolutePath, entryAt, followLinks } from '../host/paths';
import { readBounded } from '../host/read';

/** What is at `path` by the time of this state. If an earlier one is yet to rewrite it, the plan is uncertain. */
export function entryAhead(path: string, { foresight }: AnyContext): Stats | undefined {
  if (!foresight?.isRemoved(path)) {
    foresight?.relyOn(path);
    return entryAt(path);
  }
  // Whether its folder is there is still asked of the host.
  if (foresight.isRemoved(dirname(path))) foresight.relyOn(dirname(path));
  return undefined;
}

/** What an earlier state is yet to write to a file, if one is and that is known. */
export async function bytesAhead(path: string, { foresight }: AnyContext): Promise<Buffer | undefined> {
  const data = foresight?.contentsOf(path);
  return data && ('copyOf' in data ? readBounded(data.copyOf) : Buffer.from(data));
}

/** Where the links from `path` lead by the time of this state. */
export function followLinksAhead(path: string, { foresight }: AnyContext): string {
  if (foresight?.isRemoved(path) || foresight?.contentsOf(path)) return path;
  const end = followLinks(path);
  if (end !== path) foresight?.relyOn(path);
  return end;
}

/** Whether nothing is at a path, through any links, by the time of this state. */
export async function isMissing(written: string, context: AnyContext): Promise<boolean> {
  const path = followLinksAhead(await absolutePath(written), context);
  if (context.foresight?.isRemoved(path)) return true;
  return !context.foresight?.contentsOf(path) && !entryAhead(path, context);
}

export function removalOf({ path }: { readonly path: string }): Alteration {
  return { path, becomes: 'absent' };
}
