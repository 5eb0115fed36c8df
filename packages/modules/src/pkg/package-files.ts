import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { BrineError } from '@brine/core';
import { findSource, missingSource, type Source } from '../file/source';
import { hashOf } from '../host/hash';
import { readSystemFile } from '../host/query';
import { replaceFile } from '../host/replace-file';
import type { Packages } from './packages';
import type { Listed } from './parameters';
import type { Wanted } from './wanted';

const NOTE_FORMAT = '1';

/** The package of one item of `sources`, at the version that its file holds. */
export async function wantedFromFile(
  { name, detail: address }: Listed,
  { saltenv: named, verify_ssl }: { saltenv: string | undefined; verify_ssl: boolean },
  packages: Packages,
): Promise<Wanted> {
  if (address === undefined) throw new BrineError(`in sources, ${name} needs an address: write it as ${name}: ADDRESS`);
  const { context, manager } = packages;
  const saltenv = named ?? context.saltenv;
  const source = await findSource([{ address }], { saltenv, verify_ssl, skip_verify: true }, context);
  if (!source) throw missingSource([{ address }], saltenv);
  const stem = join(context.cacheDir, 'brine-packages', hashOf(`${saltenv} ${address}`, 'sha256'));
  const fetch = (): Promise<string> => linkTo(source, stem + manager.fileExtension);
  const found = await remembered(stem, source, async () => manager.inspect(await fetch()));
  if (found.name !== manager.normalize(name))
    throw new BrineError(`${source.path} holds the package ${found.name}, not ${name}`);
  return { ...found, fetch };
}

/** apt and dnf know a package file by the ending of its name, which one in the cache lacks. */
async function linkTo(source: Source, link: string): Promise<string> {
  const path = await source.fetch();
  mkdirSync(dirname(link), { recursive: true, mode: 0o700 });
  rmSync(link, { force: true });
  symlinkSync(path, link);
  return link;
}

/** A note of what a file holds saves starting a process for it on every run. */
async function remembered(
  note: string,
  { digest }: Source,
  inspect: () => Promise<{ name: string; version: string }>,
): Promise<{ name: string; version: string }> {
  const [format, hex, name, version] = readSystemFile(note)?.split(' ') ?? [];
  if (format === NOTE_FORMAT && hex === digest.hex && name && version) return { name, version };
  const found = await inspect();
  await replaceFile(note, Buffer.from([NOTE_FORMAT, digest.hex, found.name, found.version].join(' ')));
  return found;
}
