import { describeError, SITE_FOLDERS, type SiteEnvironment, type SiteListing } from '@brine/core';
import type { FileRoots } from './file-roots';
import { sha256 } from './hashes';

interface Surveyed {
  readonly found: SiteEnvironment;
  readonly hash: string;
}

/** The environments that are all from git. They cannot change, and there may be one for each of hundreds of tags. */
export type SettledSites = WeakMap<FileRoots, Map<string, Surveyed>>;

interface SurveyOptions {
  /** The environments to look in, beside `base`. */
  readonly only?: readonly string[];
  readonly known?: SettledSites;
}

/** Lists a site's own modules. It looks only in their folders, so it is cheap enough for every job, and never fails. */
export async function surveySite(roots: FileRoots, { only, known }: SurveyOptions = {}): Promise<SiteListing> {
  const settled = known?.get(roots) ?? new Map<string, Surveyed>();
  known?.set(roots, settled);
  const [environments, hashes]: [SiteEnvironment[], string[]] = [[], []];
  for (const saltenv of new Set(['base', ...roots.environments().filter((name) => only?.includes(name) ?? true)])) {
    const surveyed = settled.get(saltenv) ?? hashed(await surveyEnvironment(roots, saltenv));
    const { files, unreadable } = surveyed.found;
    if (unreadable.length === 0 && !roots.hasFolders(saltenv)) settled.set(saltenv, surveyed);
    if (files.length + unreadable.length === 0) continue;
    environments.push(surveyed.found);
    hashes.push(surveyed.hash);
  }
  return { digest: hashes.length > 0 ? sha256(hashes.join()) : undefined, environments };
}

function hashed(found: SiteEnvironment): Surveyed {
  return { found, hash: found.files.length + found.unreadable.length > 0 ? sha256(JSON.stringify(found)) : '' };
}

async function surveyEnvironment(roots: FileRoots, saltenv: string): Promise<SiteEnvironment> {
  const found: SiteEnvironment = { saltenv, files: [], unreadable: [] };
  const attempt = (path: string, look: () => Promise<void>): Promise<unknown> =>
    look().catch((error: unknown) => found.unreadable.push({ path, reason: describeError(error) }));
  const addFile = async (path: string): Promise<void> => {
    const entry = await roots.find(saltenv, path);
    if (entry) found.files.push({ path, ...entry });
  };
  for (const folder of SITE_FOLDERS) {
    await attempt(folder, async () => {
      for (const path of roots.list(saltenv, `${folder}/`).files) await attempt(path, () => addFile(path));
    });
  }
  return found;
}
