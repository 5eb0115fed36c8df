import { lchownSync, readlinkSync } from 'node:fs';
import { rename, rm, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { BrineError, dict, type Dict, type FileListing, type FunctionCaller, type Value } from '@brine/core';
import { alreadyRight, cannot, type Outcome, type Plan, type PlanContext } from '@brine/functions';
import { entryAt, targetAt } from '../host/paths';
import { temporaryPath } from '../host/replace-file';
import { directory } from './directory';
import { managed } from './managed';
import { modeText } from './mode';
import { correctPermissions, permissionChanges, type Wanted } from './permissions';
import { forEachFile, type RecurseArguments } from './recurse-parameters';
import { addressIn, type ServedFolder } from './served-folder';

/** One folder, file or link of the copy. */
export interface Step {
  readonly path: string;
  readonly plan: () => Promise<Plan>;
}

export interface Copy {
  readonly root: string;
  readonly folder: ServedFolder;
  readonly chosen: FileListing;
  readonly owner: Wanted;
}

/** Each folder comes before what is in it. */
export function stepsOf(copy: Copy, args: RecurseArguments, context: PlanContext): Step[] {
  const { root, folder, chosen, owner } = copy;
  const stepAt = (relative: string, plan: (path: string) => Promise<Plan> | Plan): Step => {
    const path = join(root, relative);
    return { path, plan: async () => plan(path) };
  };
  // As in Salt, a folder that only leads to others keeps its permissions, so a copy into / leaves /etc as it is.
  const holders = new Set([...chosen.files.map(dirname), ...(args.include_empty ? chosen.directories : [])]);
  const folders = ['.', ...chosen.directories].filter((each) => holders.has(each) || !isFolder(join(root, each)));
  const shared = sharedArguments(args);
  return [
    ...folders.map((each) => stepAt(each, (path) => planFolder(path, args.clean && each !== '.', args, context))),
    ...chosen.files.map((each) =>
      stepAt(each, (name) => planFile(name, new Map(shared).set('source', addressIn(folder, each)), args, context)),
    ),
    ...[...chosen.symlinks].map(([each, target]) => stepAt(each, (path) => planLink(path, target, owner, args))),
  ];
}

/** A step that had to wait for an earlier one is planned again. */
export async function carryOut(step: Step, planned: Plan, functions: FunctionCaller): Promise<Outcome> {
  const plan = planned.kind === 'needs' ? await step.plan() : planned;
  if (plan.kind === 'change') return plan.apply(functions);
  return { result: plan.kind === 'right', comment: plan.comment, changes: dict() };
}

const isFolder = (path: string): boolean => targetAt(path)?.isDirectory() === true;
const modeArgument = (mode: number | 'keep' | undefined) => (typeof mode === 'number' ? modeText(mode) : mode);

function sharedArguments(args: RecurseArguments): Dict {
  const { name, source, file_mode, dir_mode, others, ...rest } = args;
  const handedOn = Object.entries<Value | undefined>(rest).filter(([key]) => key in forEachFile);
  return new Map([...others, ...dict({ ...Object.fromEntries(handedOn), mode: modeArgument(file_mode), makedirs: true })]);
}

async function planFolder(name: string, mayReplace: boolean, args: RecurseArguments, context: PlanContext): Promise<Plan> {
  const isInTheWay = !isFolder(name) && entryAt(name) !== undefined;
  if (isInTheWay && !mayReplace) return cannot(`The path ${name} exists and is not a folder`);
  const { user, owner, group, dir_mode } = args;
  const permissions = { user, owner, group, dir_mode: modeArgument(dir_mode) };
  return directory.plan(dict({ name, ...permissions, makedirs: true, force: isInTheWay }), context);
}

async function planFile(name: string, given: Dict, args: RecurseArguments, context: PlanContext): Promise<Plan> {
  // Not every file mentions every variable.
  const plan = async () => managed.plan(given.set('name', name), { ...context, passOver: () => undefined });
  if (!(args.clean && args.replace && entryAt(name)?.isDirectory())) return plan();
  const changes = dict({ diff: 'Replaced directory with a new file' });
  return {
    kind: 'change',
    comment: `The folder ${name} would be replaced with a file`,
    changes,
    creates: [{ kind: 'file', name }],
    async apply(functions) {
      const aside = temporaryPath(dirname(name));
      await rename(name, aside);
      try {
        const { result, comment } = await carryOut({ path: name, plan }, await plan(), functions);
        if (!result) throw new BrineError(comment);
      } catch (error) {
        await rename(aside, name);
        throw error;
      }
      await rm(aside, { recursive: true });
      return { result: true, comment: `The folder ${name} was replaced with a file`, changes };
    },
  };
}

function planLink(path: string, target: string, owner: Wanted, { force_symlinks }: RecurseArguments): Plan {
  const present = entryAt(path);
  if (present && !present.isSymbolicLink() && !force_symlinks)
    return cannot(`${path} is in the way of a link; force_symlinks replaces it`);
  const isRight = present?.isSymbolicLink() && readlinkSync(path) === target;
  const changes = isRight ? permissionChanges(present, owner) : dict({ new: path });
  if (changes.size === 0) return alreadyRight(`The link ${path} is in the correct state`);
  return {
    kind: 'change',
    comment: `The link ${path} would lead to ${target}`,
    changes,
    creates: [{ kind: 'file', name: path }],
    async apply() {
      if (present && isRight) correctPermissions(path, present, owner);
      else await placeLink(path, target, owner);
      return { result: true, comment: `The link ${path} leads to ${target}`, changes };
    },
  };
}

async function placeLink(path: string, target: string, { uid = -1, gid = -1 }: Wanted): Promise<void> {
  const draft = temporaryPath(dirname(path));
  await symlink(target, draft);
  try {
    lchownSync(draft, uid, gid);
    if (entryAt(path)?.isDirectory()) await rm(path, { recursive: true });
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}
