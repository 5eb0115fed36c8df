import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import type { FileTreeOptions, TreeSettings } from '@brine/config';
import { BrineError, compareText, leavesOf, matchesGlob, mergeInto, str, type Dict, type Value } from '@brine/core';
import { decodeText } from '@brine/formats';
import type { PureContext } from '@brine/functions';
import { compileTarget, parseTarget } from '@brine/target';
import { ifPresent, statOf } from '../roots/disk';
import { foldersOf, isFolderName } from '../roots/root-folders';
import type { CompileSecrets } from '../secrets/compile-secrets';
import { walk } from '../roots/walk';

const NEWLINE = 0x0a;

/** The files under `nodegroups/GROUP` for each of a minion's groups, and then `hosts/ID`, as nested mappings. */
export async function fileTreePillar(
  options: FileTreeOptions,
  context: PureContext,
  settings: TreeSettings,
  secrets: CompileSecrets,
): Promise<Dict> {
  const pillar: Dict = new Map();
  for (const root of rootsOf(options, settings)) {
    const groups = groupsOf(root, context, settings.nodegroups).map((group) => join(root, 'nodegroups', group));
    const host = isFolderName(context.id) ? [join(root, 'hosts', context.id)] : [];
    for (const folder of [...groups, ...host]) mergeInto(pillar, await readFolder(folder, options, context));
  }
  if (!options.template) for (const text of leavesOf(pillar)) secrets.notePlainFile(text);
  return pillar;
}

function rootsOf({ root_dir }: FileTreeOptions, { pillar_roots, pillarenv }: TreeSettings): string[] {
  if (isAbsolute(root_dir)) {
    if (statOf(root_dir)?.isDirectory()) return [root_dir];
    throw new BrineError(`its root_dir, ${root_dir}, is not a folder`);
  }
  // As in Salt, a relative folder belongs to a pillar environment, and a minion with none gets nothing.
  return (pillarenv === null ? [] : (foldersOf(pillar_roots, pillarenv) ?? [])).map((root) => join(root, root_dir));
}

function groupsOf(root: string, context: PureContext, nodegroups: Dict): string[] {
  return [...nodegroups.keys()]
    .map(str)
    .filter((group) => statOf(join(root, 'nodegroups', group)) !== undefined)
    .filter((group) => compileTarget(parseTarget(group, { type: 'nodegroup', nodegroups }))(context))
    .sort(compareText);
}

async function readFolder(folder: string, options: FileTreeOptions, context: PureContext): Promise<Dict> {
  const top: Dict = new Map();
  const folders = new Map([['', top]]);
  const found = walk(folder, { entersLinks: options.follow_dir_links });
  for (const { path, kind } of found.sort((left, right) => compareText(left.path, right.path))) {
    const name = path.slice(path.lastIndexOf('/') + 1);
    const parent = folders.get(path.slice(0, -name.length));
    if (kind === 'file') parent?.set(name, await readValue(join(folder, path), path, options, context));
    else if (kind === 'directory') {
      const inner: Dict = new Map();
      parent?.set(name, inner);
      folders.set(`${path}/`, inner);
    }
  }
  return top;
}

async function readValue(file: string, path: string, options: FileTreeOptions, context: PureContext): Promise<Value> {
  const { keep_newline: keep, template, render_default: defaultPipeline } = options;
  const whole = ifPresent(file, () => readFileSync(file)) ?? Buffer.alloc(0);
  const keepsNewline = typeof keep === 'boolean' ? keep : keep.some((glob) => matchesGlob(glob, path));
  const contents = !keepsNewline && whole.at(-1) === NEWLINE ? whole.subarray(0, -1) : whole;
  if (!template) return isUtf8(contents) ? contents.toString() : contents;
  const source = { text: decodeText(contents, file), path: file, saltenv: 'base' };
  return (await context.templates.renderData(source, { defaultPipeline, isFromRoots: true })).value;
}
