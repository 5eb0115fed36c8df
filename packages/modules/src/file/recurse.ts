import { rmdirSync, unlinkSync } from 'node:fs';
import { relative } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { BrineError, describeError, type Dict, type FunctionCaller } from '@brine/core';
import { alreadyRight, cannot, defineState } from '@brine/functions';
import type { ChangePlan, NeedsPlan, Outcome, PlanContext, Resource } from '@brine/functions';
import { absolutePath, entryAt, targetAt } from '../host/paths';
import { onceThere } from '../plans';
import { removalOf } from './ahead';
import { findStrays } from './clean';
import { REFUSED_BY_MANAGED } from './managed-parameters';
import { foldersAbove } from './path-filter';
import { findOwner, missingAccounts } from './permissions';
import { recurseParameters, type RecurseArguments } from './recurse-parameters';
import { carryOut, stepsOf, type Copy, type Step } from './recurse-steps';
import { addressIn, findServedFolder, select, type ServedFolder } from './served-folder';
import { descendantsOf, visitEach, type Descendant } from './walk';

const STEPS_BETWEEN_PAUSES = 100;

interface DueStep {
  readonly step: Step;
  readonly plan: ChangePlan | NeedsPlan;
  readonly prediction: NeedsPlan['pending'];
}

export const recurse = defineState({
  name: 'file.recurse',
  summary: 'Keeps a folder as a copy of one in the file roots.',
  parameters: recurseParameters,
  refuses: REFUSED_BY_MANAGED,
  async plan(args, context) {
    const { name, others } = args;
    if (others.has('mode')) return cannot('file.recurse takes file_mode and dir_mode, and not mode');
    if (!args.template) for (const key of others.keys()) context.passOver(key);
    const root = await absolutePath(name);
    const folder = await firstFolder(args.source, context);
    const copy = { root, folder, chosen: select(folder, args) };
    const { saltenv } = folder;
    context.files.expect?.(copy.chosen.files.map((file) => ({ address: addressIn(folder, file), saltenv })));
    const due = await planSteps(stepsOf(copy, args, context), context);
    const strays = args.clean ? await straysOf(copy, args, context) : [];
    if (due.length + strays.length === 0) return alreadyRight(`The directory ${name} is in the correct state`);

    const changes: Dict = new Map(due.map(({ step, prediction }) => [step.path, prediction.changes]));
    const doubted =
      due.find(({ prediction }) => prediction.expected === false) ??
      due.find(({ prediction }) => prediction.expected === null);
    return onceThere([...missingAccounts(await findOwner(args, context)), ...missingFolders(due)], {
      kind: 'change',
      comment:
        doubted?.prediction.expected === false ? doubted.prediction.comment : `The directory ${name} would be updated`,
      changes: withRemoved(changes, strays),
      expected: doubted?.prediction.expected,
      creates: due.flatMap(({ prediction }) => prediction.creates ?? []),
      alters: [...due.flatMap(({ prediction }) => prediction.alters ?? []), ...strays.map(removalOf)],
      apply: (functions) => update(name, { due, strays }, functions, context),
    });
  },
});

async function firstFolder(addresses: readonly string[], context: PlanContext): Promise<ServedFolder> {
  for (const address of addresses) {
    const folder = await findServedFolder(address, context.saltenv, context);
    if (folder) return folder;
  }
  throw new BrineError(`The folder ${addresses.join(' or ')} does not exist in the environment '${context.saltenv}'`);
}

/** Every file is fetched and rendered here, so one that cannot be stops the state before it has changed any. */
async function planSteps(steps: readonly Step[], { signal }: PlanContext): Promise<DueStep[]> {
  const due: DueStep[] = [];
  for (const [index, step] of steps.entries()) {
    if (index % STEPS_BETWEEN_PAUSES === STEPS_BETWEEN_PAUSES - 1) await setImmediate(undefined, { signal });
    const plan = await step.plan();
    if (plan.kind === 'cannot') throw new BrineError(plan.comment);
    if (plan.kind !== 'right') due.push({ step, plan, prediction: plan.kind === 'needs' ? plan.pending : plan });
  }
  return due;
}

/** The folders that steps wait for and that no step makes. */
function missingFolders(due: readonly DueStep[]): Resource[] {
  const made = new Set(due.map(({ step }) => step.path));
  const awaited = due.flatMap(({ plan }) => (plan.kind === 'needs' ? plan.missing : []));
  const absent = awaited.filter(({ kind, name }) => kind === 'directory' && !made.has(name));
  return [...new Map(absent.map((resource) => [resource.name, resource])).values()];
}

/** What a folder holds comes before the folder. */
async function straysOf({ root, chosen }: Copy, args: RecurseArguments, context: PlanContext): Promise<Descendant[]> {
  if (!targetAt(root)?.isDirectory()) return [];
  const leaves = new Set([...chosen.files, ...chosen.symlinks.keys()]);
  const folders = new Set(chosen.directories);
  const isOwn = (path: string): boolean =>
    folders.has(path) || [path, ...foldersAbove(path)].some((each) => leaves.has(each));
  const unclaimed = await findStrays(root, await descendantsOf(root, context.signal), args.exclude_pat, context);
  return [...unclaimed].filter(({ path }) => !isOwn(relative(root, path))).reverse();
}

function withRemoved(changes: Dict, removed: readonly Descendant[]): Dict {
  return removed.length > 0 ? changes.set('removed', removed.map(({ path }) => path).sort()) : changes;
}

async function update(
  name: string,
  { due, strays }: { due: readonly DueStep[]; strays: readonly Descendant[] },
  functions: FunctionCaller,
  { signal }: PlanContext,
): Promise<Outcome> {
  const changes: Dict = new Map();
  const removed: Descendant[] = [];
  try {
    for (const { step, plan } of due) {
      signal.throwIfAborted();
      const outcome = await carryOut(step, plan, functions);
      if (outcome.changes.size > 0) changes.set(step.path, outcome.changes);
      if (!outcome.result) throw new BrineError(outcome.comment);
    }
    await visitEach(strays, signal, (stray) => {
      // Since the plan was made, the folder's users may have put something else in its place.
      if (entryAt(stray.location)?.ino !== stray.stats.ino) return;
      (stray.stats.isDirectory() ? rmdirSync : unlinkSync)(stray.location);
      removed.push(stray);
    });
    return { result: true, comment: `Recursively updated ${name}`, changes: withRemoved(changes, removed) };
  } catch (error) {
    const comment = `The directory ${name} could not be fully updated: ${describeError(error)}`;
    return { result: false, comment, changes: withRemoved(changes, removed) };
  }
}
