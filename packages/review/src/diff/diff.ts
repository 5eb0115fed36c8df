import { existsSync } from 'node:fs';
import { BrineError } from '@brine/core';
import { exportRevision } from '../inputs/git';
import { readLowstates } from '../inputs/lowstate';
import { isFolder, type Site } from '../inputs/site';
import { Tree } from '../tree';
import { compareWithSalt } from './against-salt';
import type { DiffReport } from './comparison';
import { compareTrees } from './trees';

export interface Sides {
  /** A folder, a git revision, or a file with Salt's lowstate. */
  readonly old: string;
  /** A folder or a git revision. Left out, it is the tree that `brine check` would take. */
  readonly new: string | undefined;
  /** The folder, in a git repository, that holds the tree in each revision. */
  readonly repository: string;
}

export async function diff(site: Site, sides: Sides): Promise<DiffReport> {
  const opened: Tree[] = [];
  const open = async (name: string | undefined): Promise<Tree> => {
    const tree = await openSide(name, site, sides.repository);
    opened.push(tree);
    return tree;
  };
  try {
    if (isFile(sides.old)) return await compareWithSalt(readLowstates(sides.old), await open(sides.new));
    return await compareTrees(await open(sides.old), await open(sides.new));
  } finally {
    for (const tree of opened) tree.close();
  }
}

async function openSide(name: string | undefined, site: Site, repository: string): Promise<Tree> {
  if (name === undefined || isFolder(name)) return Tree.open(site, name);
  if (isFile(name)) throw new BrineError(`${name} is a file, and only the old side can be Salt's lowstate`);
  return Tree.open(site, await exportRevision(name, repository, site.options.scratch), `the revision '${name}'`);
}

/** A pipe counts too. */
function isFile(name: string): boolean {
  return existsSync(name) && !isFolder(name);
}
