import { rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { BrineError, dict, type Dict, type FileListing, type FunctionCaller, type Value } from '@brine/core';
import { cannot, type Outcome, type Plan, type PlanContext } from '@brine/functions';
import { entryAt, targetAt } from '../host/paths';
import { temporaryPath } from '../host/replace-file';
import { directory } from './directory';
import { managed } from './managed';
import { modeText } from './mode';
import { forEachFile, type RecurseArguments } from './recurse-parameters';
import { addressIn, type ServedFolder } from './served-folder';
import { symlink } from './symlink';

/** One folder, file or link of the copy. */
export interface Step {
  readonly path: string;
  readonly plan: () => Promise<Plan>;
}

export interface Copy {
  readonly root: string;
  readonly folder: ServedFolder;
  readonly chosen: FileListing;
}

/** Each folder comes before what is in it. */
export function stepsOf(copy: Copy, args: RecurseArguments, context: PlanContext): Step[] {
  const { root, folder, chosen } = copy;
  const stepAt = (relative: string, plan: (path: string) => Promise<Plan>): Step => {
    const path = join(root, relative);
    return { path, plan: () => plan(path) };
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
    ...[...chosen.symlinks].map(([each, target]) => stepAt(each, (path) => planLink(path, target, args, context))),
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

/** What `file.managed` is given for every file. */
export function sharedArguments(args: RecurseArguments): Dict {
  const { name, source, file_mode, dir_mode, others, ...rest } = args;
  const handedOn = Object.entries<Value | undefined>(rest).filter(([key]) => key in forEachFile);
  return new Map([
    ...others,
    ...dict({ ...Object.fromEntries(handedOn), mode: modeArgument(file_mode), makedirs: true }),
  ]);
}

async function planFolder(
  name: string,
  mayReplace: boolean,
  args: RecurseArguments,
  context: PlanContext,
): Promise<Plan> {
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

async function planLink(name: string, target: string, args: RecurseArguments, context: PlanContext): Promise<Plan> {
  const { user, owner, group, force_symlinks: force } = args;
  if (!force && entryAt(name)?.isSymbolicLink() === false)
    return cannot(`${name} is in the way of a link; force_symlinks replaces it`);
  return symlink.plan(dict({ name, target, user, owner, group, force, makedirs: true }), context);
}
