import path from 'node:path';
import { readGitSettings, treeSettingsFrom, type GitSettings } from '@brine/config';
import { BrineError, dict, dictSchema, silentLogger, type Dict } from '@brine/core';
import { parseYaml } from '@brine/formats';
import { Repository } from '../../../../test/support/repository';
import { removeFolder, scratchFolder } from '../../../../test/support/scratch';
import { Compiler } from '../compiler';
import type { Trees } from '../roots/trees';
import { GitRemotes, type FetchOutcome } from './remotes';
import { GitTrees } from './trees';

/** Real repositories in a scratch folder, and what a master makes of them. In settings, `@/` stands for that folder. */
export class GitSite {
  readonly folder = scratchFolder();
  readonly cacheDir = this.path('cache');
  readonly logged: string[] = [];
  readonly inUse = new Set<string>();
  #opened: { readonly git: GitSettings; readonly values: Dict; readonly remotes: GitRemotes } | undefined;

  path(name: string): string {
    return path.join(this.folder, name);
  }

  repository(name: string): Repository {
    return new Repository(this.path(name));
  }

  /** As a master starts, without a fetch. */
  async open(yaml: string): Promise<void> {
    await this.#opened?.remotes.close();
    const written = dictSchema.parse(parseYaml(yaml.replaceAll('@/', `${this.folder}/`), 'master'));
    const values = new Map([
      ...dict({ fileserver_backend: 'gitfs', file_roots: dict(), pillar_roots: dict() }),
      ...written,
    ]);
    const git = readGitSettings(values);
    if (!git) throw new BrineError('the settings name no remote');
    const keep = (message: string): void => void this.logged.push(message);
    const log = { ...silentLogger, info: keep, warn: keep, error: keep };
    const inUse = () => Promise.resolve(this.inUse);
    this.#opened = { git, values, remotes: await GitRemotes.open({ git, cacheDir: this.cacheDir, log, inUse }) };
  }

  async serve(yaml: string): Promise<FetchOutcome[]> {
    await this.open(yaml);
    return this.fetch();
  }

  fetch(): Promise<FetchOutcome[]> {
    return Promise.all(this.remotes.repositories.map((repository) => this.remotes.update(repository)));
  }

  get remotes(): GitRemotes {
    return this.#parts.remotes;
  }

  trees(snapshot = this.remotes.snapshot): Trees {
    const { git, values } = this.#parts;
    return new GitTrees(git, treeSettingsFrom(values), this.cacheDir).at(snapshot);
  }

  async text(saltenv: string, file: string, snapshot?: string): Promise<string | undefined> {
    const bytes = await this.trees(snapshot).states.read(saltenv, file);
    return bytes && Buffer.from(bytes).toString();
  }

  pillar(request: { pillarenv?: string; saltenv?: string } = {}): Promise<Dict> {
    const settings = { ...treeSettingsFrom(this.#parts.values), config_dir: this.folder, pki_dir: this.folder };
    const facts = { id: 'web1', grains: dict(), opts: dict(), trees: this.trees() };
    const host = { names: () => [], has: () => false, call: () => Promise.resolve(null) };
    return new Compiler({ settings, log: silentLogger }).compilePillar(facts, request, () => host);
  }

  async remove(): Promise<void> {
    await this.#opened?.remotes.close();
    removeFolder(this.folder);
  }

  get #parts() {
    if (!this.#opened) throw new BrineError('no settings have been given');
    return this.#opened;
  }
}
