import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { BrineError, repr, type Place } from '@brine/core';
import { fileError, readText } from './config-file';
import { flag, optionalText } from './kinds';
import { minionIdSchema } from './minion-id-schema';
import { underRoot } from './paths';
import { DEFAULT_CONFIG_DIR } from './places';

export function identityShape() {
  return {
    id: z.optional(z.pipe(z.transform(idAsText), z.optional(minionIdSchema))),
    append_domain: optionalText(),
    minion_id_caching: flag(true),
    minion_id_lowercase: flag(false),
    minion_id_remove_domain: z._default(z.union([z.boolean(), z.string()], 'expected True, False or a domain'), false),
  };
}

type IdentitySettings = z.output<z.ZodMiniObject<ReturnType<typeof identityShape>>>;

interface Folders {
  readonly config_dir: string;
  readonly root_dir: string;
}

export interface Identity {
  readonly id: string;
  /** The name that `cacheMinionId` is to keep, when the id came from the host's name. */
  readonly uncachedId: string | undefined;
}

/** The `id` setting, or else the first line of `minion_id`, or else the host's name. No name is looked up. */
export function chooseIdentity(settings: IdentitySettings & Folders): Identity {
  const known = settings.id ?? (settings.minion_id_caching ? readCachedId(settings) : undefined);
  const name = known ?? idFromHostName(hostname(), settings);
  return {
    id: validId(withDomain(name, settings.append_domain)),
    uncachedId: known === undefined && settings.minion_id_caching ? name : undefined,
  };
}

/** Writes `minion_id` if the id came from the host's name, so that renaming the host does not rename the minion. */
export function cacheMinionId({ uncachedId, config_dir, root_dir }: Identity & Folders): void {
  if (uncachedId === undefined) return;
  const path = join(root_dir === '/' ? config_dir : underRoot(root_dir, DEFAULT_CONFIG_DIR), 'minion_id');
  const draft = `${path}.${process.pid}`;
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(draft, `${uncachedId}\n`, { flush: true });
    renameSync(draft, path);
  } catch (error) {
    throw fileError(`cannot keep the minion's id in ${path}`, error);
  }
}

export function idFromHostName(host: string, settings: IdentitySettings): string {
  const name = settings.minion_id_lowercase ? host.toLowerCase() : host;
  const domain = settings.minion_id_remove_domain;
  if (typeof domain === 'boolean') return domain ? name.replace(/\..*/, '') : name;
  return name.toLowerCase().endsWith(`.${domain.toLowerCase()}`) ? name.slice(0, -domain.length - 1) : name;
}

function readCachedId({ config_dir, root_dir }: Folders): string | undefined {
  for (const folder of [config_dir, underRoot(root_dir, DEFAULT_CONFIG_DIR)]) {
    const file = join(folder, 'minion_id');
    const [line = ''] = (readText(file) ?? '').trim().split(/[\r\n]/, 1);
    const id = line.trim();
    // Salt may have cached `localhost` before the host had a name.
    if (id !== '' && id !== 'localhost') return validId(id, { file, line: 1 });
  }
  return undefined;
}

function withDomain(name: string, domain: string | undefined): string {
  const isComplete = domain === undefined || name.endsWith(domain) || name.endsWith('.') || isIP(name) !== 0;
  return isComplete ? name : `${name}.${domain}`;
}

function validId(id: string, place?: Place): string {
  const [issue] = minionIdSchema.safeParse(id).error?.issues ?? [];
  if (issue) throw new BrineError(`${issue.message}, but found ${repr(id)}`, { place });
  return id;
}

function idAsText(written: unknown): unknown {
  if (written === '') return undefined;
  return typeof written === 'bigint' || Number.isSafeInteger(written) ? String(written) : written;
}
