import { link } from 'node:fs/promises';
import { dict } from '@brine/core';
import { alreadyRight, cannot, defineState, flag, optional, required, text } from '@brine/functions';
import { absolutePath, followLinks, targetAt } from '../host/paths';
import { entryAhead } from './ahead';
import { planEntry } from './entry-plan';
import { octalMode } from './mode';
import { findOwner, ownerParameters } from './permissions';
import { replaceEntry } from './place';

export const hardlink = defineState({
  name: 'file.hardlink',
  summary: 'Keeps a second name for a file.',
  parameters: {
    name: required(text, 'The path of the link.'),
    target: required(text, 'The path of the file.'),
    force: optional(flag, 'Whether to replace a file that has no other name.', false),
    makedirs: optional(flag, 'Whether to make missing folders, which get the owner and dir_mode.', false),
    ...ownerParameters,
    dir_mode: optional(octalMode, 'The mode of those folders.'),
  },
  async plan(args, context) {
    const { name, target } = args;
    const [path, original] = [await absolutePath(name), followLinks(await absolutePath(target))];
    const [present, model] = [entryAhead(path, context), targetAt(original)];
    if (present?.isDirectory() || model?.isDirectory())
      return cannot(`${model?.isDirectory() ? target : name} is a folder, which cannot have a hard link`);
    if (model && present?.ino === model.ino && present.dev === model.dev)
      return alreadyRight(`Target of hard link ${name} is already pointing to ${target}`);
    const isLastName = present?.nlink === 1;
    if (isLastName && !args.force) return cannot(`A file is where the hard link ${name} should be; force replaces it`);
    return planEntry({
      path,
      isFolder: false,
      makedirs: args.makedirs,
      wanted: { ...(await findOwner(args, context)), mode: args.dir_mode },
      missing: model ? [] : [{ kind: 'file', name: original }],
      changes: dict({ forced: isLastName ? 'File for hard link was forcibly replaced' : undefined, new: name }),
      pending: `Hard link ${name} -> ${target} would be created`,
      done: `Created new hard link ${name} -> ${target}`,
      make: () => replaceEntry(path, (draft) => link(original, draft)),
    });
  },
});
