import { readdirSync, type Stats } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { compileGlob, isGlob } from '@brine/core';
import { entryAt, expandHome, targetAt } from '../host/paths';

/** Something below a folder. */
export interface Descendant {
  readonly path: string;
  /** The same path as the system knows it, since a name need not be UTF-8. */
  readonly location: Buffer;
  readonly stats: Stats;
  /** 0 for what is directly in the folder. */
  readonly depth: number;
}

const ITEMS_BETWEEN_PAUSES = 500;

/** Visits each item, those added on the way too, and lets the process's other work in now and then. */
export async function visitEach<T>(items: Iterable<T>, signal: AbortSignal, visit: (item: T) => void): Promise<void> {
  let count = 0;
  for (const item of items) {
    if (++count % ITEMS_BETWEEN_PAUSES === 0) await setImmediate(undefined, { signal });
    visit(item);
  }
}

/** All that is below `root`, each folder before what is in it. Links are listed and not entered. */
export async function descendantsOf(root: string, signal: AbortSignal, maxDepth = Infinity): Promise<Descendant[]> {
  const found: Descendant[] = [];
  const waiting = childrenOf(Buffer.from(root), 0);
  await visitEach(waiting, signal, ({ location, depth }) => {
    const stats = entryAt(location);
    if (!stats) return;
    found.push({ path: location.toString(), location, stats, depth });
    if (stats.isDirectory() && depth < maxDepth)
      for (const child of childrenOf(location, depth + 1)) waiting.push(child);
  });
  return found;
}

function childrenOf(folder: Buffer, depth: number): { location: Buffer; depth: number }[] {
  const prefix = Buffer.concat([folder, Buffer.from(folder.toString().endsWith('/') ? '' : '/')]);
  return readdirSync(folder, 'buffer').map((name) => ({ location: Buffer.concat([prefix, name]), depth }));
}

/** Since the plan was made, the folder's users may have removed a file, or put a link to elsewhere in its place. */
export function isStillThere({ location, stats }: Pick<Descendant, 'location' | 'stats'>): boolean {
  const now = entryAt(location);
  return now?.ino === stats.ino && now.dev === stats.dev && now.isSymbolicLink() === stats.isSymbolicLink();
}

/** The paths that a shell would make of a glob. A path that exists stands for itself. */
export async function expandGlob(written: string): Promise<string[]> {
  const path = await expandHome(written);
  if (entryAt(path)) return [path];
  if (!isGlob(path)) return [];
  const last = basename(path);
  const matches = compileGlob(last);
  const isShown = (name: string): boolean => matches(name) && (last.startsWith('.') || !name.startsWith('.'));
  const folders = (await expandGlob(dirname(path))).filter((folder) => targetAt(folder)?.isDirectory());
  return folders.flatMap((folder) =>
    readdirSync(folder)
      .filter(isShown)
      .sort()
      .map((name) => join(folder, name)),
  );
}
