import { isAbsolute, relative } from 'node:path';
import { Compiler, FileRoots, loadGit, stateFileRoots, surveySite, type Trees } from '@brine/compiler';
import type { MasterSettings } from '@brine/config';
import { silentLogger, SITE_FOLDERS, type LocalFileSource, type Place } from '@brine/core';
import { loadDeclarations, type Declarations } from '@brine/minion';
import type { Finding } from './findings';
import { rootsIn, type Site } from './inputs/site';
import { snapshotOf } from './inspect/snapshot';
import { Transforms } from './inspect/transforms';

export type Realm = 'states' | 'pillar';

/** One version of a site's states and pillar, ready to be compiled for any minion. */
export class Tree {
  readonly compiler: Compiler;
  readonly transforms: Transforms;
  readonly snapshot: LocalFileSource;
  readonly #shown = new Map<string, string>();

  private constructor(
    readonly site: Site,
    readonly top: string,
    readonly settings: MasterSettings,
    readonly roots: Readonly<Record<Realm, FileRoots>>,
    readonly declarations: Declarations,
    /** What the master has from git, if this is the master's own tree. */
    readonly fetched: Trees | undefined,
  ) {
    this.compiler = new Compiler({ settings, masterOpts: site.masterOpts, log: silentLogger });
    this.snapshot = snapshotOf(roots.states);
    this.transforms = new Transforms(roots.states, site.options, settings.transform_timeout);
  }

  /** `label` is how the operator named it. The caller closes it. */
  static async open(site: Site, folder: string | undefined, label = folder ?? '.'): Promise<Tree> {
    const { top, isMastersOwn, ...ownRoots } = rootsIn(folder, label, site);
    const settings = { ...site.settings, ...ownRoots };
    const fetched = isMastersOwn ? await fetchedBy(settings) : undefined;
    const [states, pillar] = [fetched?.states ?? stateFileRoots(settings), new FileRoots(settings.pillar_roots)];
    // A Python file would lend its name to functions that Brine cannot run, and is reported by itself.
    const environments = (await surveySite(states)).environments.map((environment) => ({
      ...environment,
      files: environment.files.filter(({ path }) => !path.endsWith('.py')),
    }));
    const source = { environments, read: (saltenv: string, path: string) => states.read(saltenv, path) };
    const { saltenv = settings.saltenv, scratch } = site.options;
    return new Tree(site, top, settings, { states, pillar }, await loadDeclarations(source, saltenv, scratch), fetched);
  }

  /** What is wrong whichever minion asks. */
  get findings(): Finding[] {
    const faults = this.declarations.siteFaults.map((message): Finding => ({ level: 'fault', message }));
    const message = "the master's gitfs remotes were not read; give a checkout of each with --file-root";
    return this.settings.git?.gitfs.length && !this.fetched ? [...faults, { level: 'unchecked', message }] : faults;
  }

  /** A place in the roots as the operator finds it: `web/init.sls` becomes `salt/web/init.sls`. */
  locate(place: Place, realm: Realm, saltenv = this.site.options.saltenv ?? 'base'): Place {
    const key = `${realm}\0${saltenv}\0${place.file}`;
    const file = this.#shown.get(key) ?? this.#find(place.file, this.roots[realm], saltenv);
    this.#shown.set(key, file);
    return { ...place, file };
  }

  /** The site's own modules, whose effect on a host no review can tell. */
  siteFiles(): string[] {
    const { states } = this.roots;
    return states.environments().flatMap((saltenv) =>
      SITE_FOLDERS.flatMap((folder) => states.list(saltenv, `${folder}/`).files)
        .filter((file) => !/\.pyc?$/.test(file))
        .map((file) => this.locate({ file, line: 1 }, 'states', saltenv).file),
    );
  }

  close(): void {
    this.transforms.close();
  }

  #find(path: string, roots: FileRoots, saltenv: string): string {
    const found = [saltenv, ...roots.environments()].flatMap((each) => roots.localPath(each, path) ?? []);
    // What comes from git is kept under its hash.
    const whole = found.find((each) => each.endsWith(path)) ?? path;
    if (!isAbsolute(whole)) return whole;
    const within = relative(this.top, whole);
    return within.startsWith('../') ? whole : within;
  }
}

/** The commits that the master last fetched. Nothing is fetched here. */
async function fetchedBy(settings: MasterSettings): Promise<Trees | undefined> {
  if (!settings.git) return undefined;
  const { GitTrees } = await loadGit();
  return new GitTrees(settings.git, settings, settings.cachedir).at();
}
