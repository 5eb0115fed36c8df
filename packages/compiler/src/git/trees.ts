import type { GitSettings, TreeSettings } from '@brine/config';
import { dict, type Dict } from '@brine/core';
import { FileRoots, stateFileRoots } from '../roots/file-roots';
import { FileHashes } from '../roots/hashes';
import type { Trees } from '../roots/trees';
import { pillarTrees } from './git-pillar';
import { GitfsMounts } from './gitfs';
import { ObjectFolder } from './objects';
import { keyOf, type Snapshot } from './refs';
import { gitFolder, Snapshots } from './snapshots';

const MOST_REMEMBERED = 8;

/** The trees as each snapshot has them. It only reads, and never runs git. */
export class GitTrees {
  readonly #objects: ObjectFolder;
  readonly #snapshots: Snapshots;
  readonly #hashes = new FileHashes();
  readonly #remembered = new Map<string, Trees>();

  constructor(
    private readonly git: GitSettings,
    private readonly settings: TreeSettings,
    private readonly cacheDir: string,
  ) {
    this.#objects = new ObjectFolder(gitFolder(cacheDir, 'objects'));
    this.#snapshots = new Snapshots(cacheDir);
  }

  /** With no id, it is the snapshot that is current on the disk. */
  at(id = this.#snapshots.currentId()): Trees {
    if (id === undefined) return this.#treesOf({});
    const trees = this.#remembered.get(id) ?? this.#treesOf(this.#snapshots.read(id).repositories);
    if (this.#remembered.size >= MOST_REMEMBERED) this.#remembered.clear();
    this.#remembered.set(id, trees);
    return trees;
  }

  #treesOf(snapshot: Snapshot): Trees {
    const { backends, gitfs, pillars, pillarIncludes: includes } = this.git;
    const [objects, hashes] = [this.#objects, this.#hashes];
    const mounts = new GitfsMounts(gitfs, snapshot, objects, backends[0] === 'gitfs');
    const folders = backends.includes('roots') ? this.settings : { ...this.settings, file_roots: new Map() };
    return {
      states: stateFileRoots(folders, { mounts, hashes }),
      cacheDir: this.cacheDir,
      revisions: revisionsIn(snapshot, this.git),
      pillars: (position, wanted) =>
        pillarTrees(pillars[position] ?? [], wanted, { snapshot, objects, includes }).map(({ saltenv, mounts }) => {
          const of = (name: string) => (name === saltenv ? mounts : []);
          const options = { mounts: { environments: [saltenv], comeFirst: true, of }, hashes };
          return { saltenv, roots: new FileRoots(new Map(), options) };
        }),
    };
  }
}

/** For each address, the commit of each ref. A branch goes by its name, and a tag by `tags/NAME`. */
function revisionsIn(snapshot: Snapshot, { gitfs, pillars }: GitSettings): Dict {
  const revisions = new Map<string, Dict>();
  for (const { repository } of [...gitfs, ...pillars.flat()]) {
    const refs = snapshot[keyOf(repository)];
    if (!refs) continue;
    const commits = revisions.get(repository.url) ?? dict();
    for (const [label, commit = ''] of Object.entries(refs)) {
      commits.set(label.replace(/^(branch|sha):/, '').replace(/^tag:/, 'tags/'), commit);
    }
    revisions.set(repository.url, commits);
  }
  return revisions;
}
