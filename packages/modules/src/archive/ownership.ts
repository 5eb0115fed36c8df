import { join } from 'node:path';
import { BrineError } from '@brine/core';
import type { PlanContext } from '@brine/functions';
import { correctPermissions, findOwner, permissionChanges, type Wanted } from '../file/permissions';
import { descendantsOf, visitEach, type Descendant } from '../file/walk';
import { absolutePath, entryAt } from '../host/paths';
import type { Permissions } from '../host/replace-file';
import type { ExtractedArguments } from './parameters';
import { encloses, topLevel, type Listed } from './survey';

/** The `user` and `group` of an extracted archive. As in Salt, they hold for all that is under its top level. */
export class Ownership {
  private constructor(
    readonly wanted: Wanted,
    private readonly target: string,
    private readonly only: string | undefined,
    private readonly signal: AbortSignal,
  ) {}

  static async of(target: string, args: ExtractedArguments, context: PlanContext): Promise<Ownership> {
    const only = args.enforce_ownership_on ? await absolutePath(args.enforce_ownership_on) : undefined;
    if (only !== undefined && !encloses(target, only))
      throw new BrineError(`enforce_ownership_on must be within ${target}`);
    return new Ownership(await findOwner(args, context), target, only, context.signal);
  }

  at(path: string): Permissions {
    return this.only === undefined || encloses(this.only, join(this.target, path)) ? this.wanted : {};
  }

  async findWrong(items: readonly Listed[]): Promise<Omit<Descendant, 'depth'>[]> {
    if (this.wanted.user === undefined && this.wanted.group === undefined) return [];
    const roots = this.only === undefined ? topLevel(items).map(({ path }) => join(this.target, path)) : [this.only];
    const found: Omit<Descendant, 'depth'>[][] = [];
    for (const path of roots) {
      const stats = entryAt(path);
      if (stats) found.push([{ path, location: Buffer.from(path), stats }]);
      if (stats?.isDirectory()) found.push(await descendantsOf(path, this.signal));
    }
    return found.flat().filter(({ stats }) => permissionChanges(stats, this.wanted).size > 0);
  }

  /** What a folder holds goes first, before its new owner can put anything else there. */
  async correct(items: readonly Listed[]): Promise<void> {
    await visitEach((await this.findWrong(items)).reverse(), this.signal, ({ location, stats }) => {
      if (entryAt(location)?.ino === stats.ino) correctPermissions(location, stats, this.wanted);
    });
  }
}
