import { describeError, SITE_FOLDERS, type SiteEnvironment, type SiteListing } from '@brine/core';
import type { FileRoots } from './file-roots';
import { sha256 } from './hashes';

/** Lists a site's own modules. It looks only in their folders, so it is cheap enough for every job, and never fails. */
export async function surveySite(roots: FileRoots): Promise<SiteListing> {
  const environments: SiteEnvironment[] = [];
  for (const saltenv of new Set(['base', ...roots.environments()])) {
    const found = await surveyEnvironment(roots, saltenv);
    if (found.files.length + found.unreadable.length > 0) environments.push(found);
  }
  return { digest: environments.length > 0 ? sha256(JSON.stringify(environments)) : undefined, environments };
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
