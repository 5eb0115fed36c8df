import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { BrineError, errorCode } from '@brine/core';

const LARGEST_LISTING = 2 ** 28;

/**
 * Writes out the files of a revision under `scratch`, and gives the folder among them that stands where `folder` does
 * in its repository. The repository, its index and its work tree are left as they are.
 */
export async function exportRevision(revision: string, folder: string, scratch: string): Promise<string> {
  const refusal = (reason: string) => new BrineError(`'${revision}' is no folder, and ${reason}`);
  const located = await git(folder, ['rev-parse', '--show-toplevel', '--show-prefix']).catch((error: unknown) => {
    throw error instanceof BrineError ? refusal(`cannot be a revision: ${error.message}`) : error;
  });
  const [top = folder, prefix = ''] = located.split('\n');
  // Two steps, since a suffix would become a part of a revision such as `:/text`.
  const resolve = async (name: string) =>
    (await git(top, ['rev-parse', '--verify', '--quiet', '--end-of-options', name])).trim();
  const tree = await resolve(revision)
    .then((object) => resolve(`${object}^{tree}`))
    .catch(() => {
      throw refusal(`the git repository ${top} has no such revision`);
    });
  const copy = mkdtempSync(join(scratch, 'revision-'));
  await exportTree(top, tree, copy, scratch);
  return join(copy, prefix);
}

/** `git archive` would leave out what `export-ignore` names, which a master's checkout has. */
async function exportTree(repository: string, tree: string, into: string, scratch: string): Promise<void> {
  const index = { GIT_INDEX_FILE: join(mkdtempSync(join(scratch, 'index-')), 'index') };
  mkdirSync(into, { recursive: true });
  await git(repository, ['read-tree', tree], index);
  await git(repository, ['checkout-index', '--all', `--prefix=${into}/`], index);
  const entries = await git(repository, ['ls-files', '--stage', '-z'], index);
  for (const [, commit = '', path = ''] of entries.matchAll(/(?:^|\0)160000 (\w+) \d\t([^\0]+)/g)) {
    const lacking = new BrineError(
      `the submodule ${path} is not checked out with its commit ${commit}; fetch it first`,
    );
    if (!existsSync(join(repository, path, '.git'))) throw lacking;
    await git(join(repository, path), ['cat-file', '-e', commit]).catch(() => Promise.reject(lacking));
    await exportTree(join(repository, path), commit, join(into, path), scratch);
  }
}

async function git(folder: string, args: readonly string[], variables = {}): Promise<string> {
  const options = { env: { ...process.env, ...variables }, maxBuffer: LARGEST_LISTING };
  const plain = ['-c', 'core.sparseCheckout=false', '-c', 'core.splitIndex=false', '-c', 'core.fsmonitor=false'];
  try {
    return (await promisify(execFile)('git', ['-C', folder, ...plain, ...args], options)).stdout;
  } catch (cause) {
    if (errorCode(cause) === 'ENOENT') throw new BrineError('the program git is not installed', { cause });
    const complaint = typeof cause === 'object' && cause !== null && 'stderr' in cause ? String(cause.stderr) : '';
    throw new BrineError(`git says: ${complaint.trim().replace(/^fatal: /, '')}`, { cause });
  }
}
