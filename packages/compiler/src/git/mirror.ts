import fs from 'node:fs';
import path from 'node:path';
import type { Readable } from 'node:stream';
import type { GitRepository } from '@brine/config';
import { makePrivateFolder } from '@brine/core';
import { accessTo } from './access';
import type { ObjectFolder } from './objects';
import { runGit, type GitCommand } from './program';
import { labelOf, type Ref, type Refs } from './refs';
import { unpackInto } from './unpack';

const PREFIXES = { branch: 'refs/remotes/origin/', tag: 'refs/tags/' };

/** A bare copy of one repository. Nothing is ever checked out of it, so no attribute, filter or hook has any effect. */
export class Mirror {
  readonly #stamp: string;

  constructor(
    readonly repository: GitRepository,
    private readonly folder: string,
    private readonly signal: AbortSignal,
  ) {
    this.#stamp = path.join(folder, 'fetched');
  }

  /** When a fetch last succeeded, in milliseconds since 1970. */
  get fetchedAt(): number | undefined {
    return fs.statSync(this.#stamp, { throwIfNoEntry: false })?.mtimeMs;
  }

  /** No other fetch into this mirror may be under way. */
  async fetch(patienceSeconds: number): Promise<void> {
    if (this.fetchedAt === undefined) {
      makePrivateFolder(this.folder);
      await this.#lines({ args: ['init', '--quiet', '--bare', '--template='] });
    }
    const { url, refspecs } = this.repository;
    const { config, variables } = accessTo(this.repository, this.folder);
    const options = ['--prune', '--force', '--no-tags', '--no-recurse-submodules', '--update-shallow', '--progress'];
    const args = ['fetch', ...options, '--', url, ...refspecs];
    // Only a pack's progress is reported, and no report would pass for a hang.
    const command = { args, config: [...config, 'gc.auto=0', 'fetch.unpackLimit=1'], variables, patienceSeconds };
    await this.#lines(command).catch((error: unknown) => {
      if (!this.#removeLeftovers().some((name) => name.endsWith('.lock'))) throw error;
      return this.#lines(command);
    });
    fs.writeFileSync(this.#stamp, `${url}\n`);
  }

  /** Every branch and tag. */
  async refs(): Promise<Ref[]> {
    const names = await this.#lines({ args: ['for-each-ref', '--format=%(refname)'] });
    return names.flatMap((name) => {
      const type = (['branch', 'tag'] as const).find((each) => name.startsWith(PREFIXES[each]));
      return type ? [{ type, name: name.slice(PREFIXES[type].length) }] : [];
    });
  }

  /** Leaves out what does not lead to a commit, such as the tag of a signing key. */
  async commitsOf(refs: readonly Ref[]): Promise<Refs> {
    const input = refs.map(({ type, name }) => `${type === 'sha' ? '' : PREFIXES[type]}${name}^{commit}`);
    const answers = await this.#lines({ args: ['cat-file', '--batch-check=%(objectname)'], input });
    const commits = refs.map((ref, index) => [labelOf(ref), answers[index] ?? ''] as const);
    return Object.fromEntries(commits.filter(([, commit]) => /^[0-9a-f]+$/.test(commit)));
  }

  /** Copies out all that the commits hold and `objects` lacks, with two processes however much that is. */
  async export(commits: readonly string[], objects: ObjectFolder): Promise<void> {
    const listed = await this.#lines({ args: ['rev-list', '--objects', '--no-walk', '--stdin'], input: commits });
    const present = objects.ids();
    const input = listed.map((line) => line.replace(/ .*/s, '')).filter((id) => !present.has(id));
    // The commits come last, so one that is there has all that it holds.
    input.reverse();
    const command = { gitDir: this.folder, args: ['cat-file', '--batch'], input, signal: this.signal };
    await runGit(command, (output) => unpackInto(objects.folder, output));
  }

  /** Lets git join its packs and drop what force pushes have left, when it finds that worth while. Not during a fetch. */
  async tidy(): Promise<void> {
    await this.#lines({ args: ['gc', '--auto', '--quiet'], config: ['gc.autoDetach=false'] });
  }

  /** Of a git that failed. Its locks would refuse every later fetch, and its unfinished packs would fill the disk. */
  #removeLeftovers(): string[] {
    const names = fs.readdirSync(this.folder, { recursive: true, encoding: 'utf8' });
    const leftovers = names.filter((name) => /\.lock$|^objects\/pack\/tmp_/.test(name));
    for (const name of leftovers) fs.rmSync(path.join(this.folder, name), { force: true });
    return leftovers;
  }

  #lines(command: Omit<GitCommand, 'gitDir' | 'signal'>): Promise<string[]> {
    return runGit({ ...command, gitDir: this.folder, signal: this.signal }, linesOf);
  }
}

async function linesOf(output: Readable): Promise<string[]> {
  return (await output.setEncoding('utf8').toArray()).join('').split('\n').slice(0, -1);
}
