import type { Dict } from '@brine/core';
import * as z from 'zod/mini';
import { treeSettingsShape, type TreeSettings } from './tree-settings';

/** The tree settings among the `opts` of a daemon that has already checked them, for the processes that it starts. */
export function treeSettingsFrom(opts: Dict): TreeSettings {
  const written = Object.keys(treeSettingsShape).map((name) => [name, opts.get(name) ?? undefined] as const);
  return z.object(treeSettingsShape).parse(Object.fromEntries(written));
}
