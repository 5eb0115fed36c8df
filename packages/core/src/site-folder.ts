import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { makePrivateFolder } from './disk';
import { BrineError, errorCode } from './errors';
import type { FileSource } from './files';

const KEEP_UNUSED_MS = 24 * 60 * 60 * 1000;

/** Some files of one environment as they were at one moment, such as all that are under `_transforms/`. */
export interface SiteFolder {
  readonly saltenv: string;
  readonly files: readonly { readonly path: string; readonly hash: string; readonly mode: number }[];
}

/**
 * Copies the files to a root of their own in the cache, unless they are there already, and gives that root. Its name
 * follows from their contents, so scripts can import each other on any host, and an edit to any of them takes effect.
 */
export async function placeSiteFolder(
  folder: SiteFolder,
  source: Pick<FileSource, 'read'>,
  cacheDir: string,
): Promise<string> {
  const copies = path.resolve(cacheDir, 'brine', 'scripts');
  const root = path.join(copies, sha256(JSON.stringify(folder.files.map((file) => [file.path, file.hash, file.mode]))));
  if (fs.existsSync(root)) {
    fs.utimesSync(root, new Date(), new Date());
    return root;
  }
  removeUnused(makePrivateFolder(copies));
  const draft = fs.mkdtempSync(path.join(copies, 'draft-'));
  try {
    await copyInto(draft, folder, source);
    fs.renameSync(draft, root);
  } catch (error) {
    // Another process has placed the same files meanwhile.
    if (errorCode(error) !== 'ENOTEMPTY') throw error;
  } finally {
    fs.rmSync(draft, { recursive: true, force: true });
  }
  return root;
}

async function copyInto(root: string, { saltenv, files }: SiteFolder, source: Pick<FileSource, 'read'>): Promise<void> {
  for (const { path: name, hash, mode } of files) {
    const contents = await source.read(saltenv, name);
    if (!contents || sha256(contents) !== hash) throw new BrineError(`salt://${name} changed after this run began`);
    const file = path.join(root, path.join('/', name));
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, strictIfScript(name, contents), { mode: (mode & 0o100) | 0o600, flush: true });
  }
}

/** Outside strict mode, which CommonJS is not in by itself, a write to frozen data is dropped without a word. */
function strictIfScript(name: string, contents: Uint8Array): Uint8Array {
  if (!/\.c?js$/.test(name) || name.includes('/node_modules/')) return contents;
  const text = Buffer.from(contents).toString('latin1');
  return Buffer.from(text.replace(/^(#!.*\r?\n)?/, "$&'use strict';"), 'latin1');
}

function removeUnused(copies: string): void {
  for (const name of fs.readdirSync(copies)) {
    const root = path.join(copies, name);
    const usedAt = fs.statSync(root, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Date.now() - usedAt > KEEP_UNUSED_MS) fs.rmSync(root, { recursive: true, force: true });
  }
}

function sha256(contents: Uint8Array | string): string {
  return createHash('sha256').update(contents).digest('hex');
}
