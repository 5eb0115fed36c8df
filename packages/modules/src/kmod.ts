import { release } from 'node:os';
import { basename } from 'node:path';
import { BrineError, dict, type Dict } from '@brine/core';
import { defineHost, defineQuery, defineState, flag, listOf, optional, required, text } from '@brine/functions';
import type { DeclaredStateFunction, HostContext, HostFunction, Plan } from '@brine/functions';
import { applyNow, planEdit, readTextFile } from './file/edit';
import { act, unlessInstalled } from './host/act';
import { Answers } from './host/answers';
import { readSystemFile } from './host/query';
import { plainName } from './host/word';
import { needs } from './plans';
import { isSystemdRunning } from './service/unit-files';
import { inSteps, step } from './steps';

const mod = required(plainName, 'The module.');
const persist = optional(flag, 'Whether the list of modules to load at boot is changed too.', false);
const comment = optional(flag, 'With persist: whether its line is commented out, in place of being deleted.', true);
const stateParameters = {
  name: required(text, 'The module, or with mods a label.'),
  mods: optional(listOf(plainName), 'Several modules.'),
  persist,
};

/** To the kernel, a hyphen in a module's name is an underscore. */
const canonical = (name: string): string => name.replaceAll('-', '_');
const moduleIn = (path: string): string => canonical(basename(path).replace(/\.ko\b.*/, ''));
const moduleOn = (line: string): string => canonical(/^\s*(\w\S*)/.exec(line)?.[1] ?? '');
const each = (names: readonly string[], change: string): Dict => new Map(names.map((name) => [name, change]));

function bootList(): string {
  return isSystemdRunning() ? '/etc/modules-load.d/salt_managed.conf' : '/etc/modules';
}

function indexed(index: 'modules.builtin' | 'modules.dep'): string[] {
  const paths = readSystemFile(`/lib/modules/${release()}/${index}`)?.match(/^[^:\n]+/gm) ?? [];
  return paths.map(moduleIn);
}

async function loadedModules(answers: Answers): Promise<string[]> {
  return (await answers.lines('lsmod')).slice(1).map(moduleOn);
}

function modulesOf({ name, mods }: { name: string; mods: string[] | undefined }): string[] {
  if (!mods && plainName.read(name) === undefined)
    throw new BrineError(`'${name}' cannot be the name of a kernel module`);
  return mods ?? [name];
}

async function planLoading(name: string, answers: Answers, context: HostContext): Promise<Plan | undefined> {
  const pending = { comment: `Kernel module ${name} would be loaded`, changes: each([canonical(name)], 'loaded') };
  const absence = unlessInstalled('lsmod', pending);
  if (absence) return absence;
  const loaded = await loadedModules(answers);
  if (loaded.includes(canonical(name)) || indexed('modules.builtin').includes(canonical(name))) return undefined;

  const { status, stdout } = await answers.of('modprobe', '--show-depends', '--', name);
  if (status !== 0) return needs([{ kind: 'kernel module', name }], pending);
  const due = (stdout.match(/(?<=^insmod )\S+/gm) ?? []).map(moduleIn).filter((other) => !loaded.includes(other));
  if (due.length === 0) return undefined;
  // A module brings devices and kernel parameters.
  const prediction = { ...pending, changes: each(due, 'loaded'), hasUnknownEffects: true };
  return step(prediction, `Loaded kernel module ${name}`, async () => {
    await act('modprobe', ['--', name], context);
    const now = await loadedModules(new Answers());
    if (!due.every((other) => now.includes(other)))
      throw new BrineError(`modprobe did not load ${name}; an install line in modprobe.d may be holding it back`);
  });
}

async function planUnloading(name: string, answers: Answers, context: HostContext): Promise<Plan | undefined> {
  if (!(await loadedModules(answers)).includes(canonical(name))) return undefined;
  const changes = each([canonical(name)], 'removed');
  // It fails if the module is in use by then.
  const prediction = { comment: `Kernel module ${name} would be removed`, changes, expected: null };
  return step(prediction, `Removed kernel module ${name}`, () => act('rmmod', ['--', name], context));
}

async function planPresent(names: string[], persist: boolean, answers: Answers, context: HostContext): Promise<Plan> {
  const steps = await Promise.all(names.map((name) => planLoading(name, answers, context)));
  const listing = (): Promise<Plan> =>
    planEdit({ path: bootList(), ifMissing: 'create', makedirs: true }, context, ({ lines }) => {
      const added = names.filter((name) => !lines.map(moduleOn).includes(canonical(name)));
      return { lines: [...lines, ...added], changes: each(added.map(canonical), 'loaded') };
    });
  return inSteps([...steps, persist ? await listing() : undefined], `Already present: ${names.join(', ')}`);
}

async function planAbsent(
  names: string[],
  options: { persist: boolean; comment: boolean },
  answers: Answers,
  context: HostContext,
): Promise<Plan> {
  const steps = await Promise.all(names.map((name) => planUnloading(name, answers, context)));
  const isUnwanted = (line: string): boolean => names.map(canonical).includes(moduleOn(line));
  const unlisting = (): Promise<Plan> =>
    planEdit({ path: bootList(), ifMissing: 'create' }, context, ({ lines }) => ({
      lines: lines.flatMap((line) => (isUnwanted(line) ? (options.comment ? `#${line}` : []) : line)),
      changes: each(lines.filter(isUnwanted).map(moduleOn), 'removed'),
    }));
  return inSteps([...steps, options.persist ? await unlisting() : undefined], `Already removed: ${names.join(', ')}`);
}

const available = (): string[] => [...indexed('modules.builtin'), ...indexed('modules.dep')].sort();

export const kmodStates: readonly DeclaredStateFunction[] = [
  defineState({
    name: 'kmod.present',
    summary: 'Loads kernel modules.',
    parameters: stateParameters,
    plan: (args, context) => planPresent(modulesOf(args), args.persist, context.observations.of(Answers), context),
  }),
  defineState({
    name: 'kmod.absent',
    summary: 'Unloads kernel modules.',
    parameters: { ...stateParameters, comment },
    plan: (args, context) => planAbsent(modulesOf(args), args, context.observations.of(Answers), context),
  }),
];

export const kmodFunctions: readonly HostFunction[] = [
  defineQuery({
    name: 'kmod.available',
    summary: "Lists the running kernel's modules.",
    parameters: {},
    run: available,
  }),
  defineQuery({
    name: 'kmod.check_available',
    summary: 'Returns whether the running kernel has a module.',
    parameters: { mod },
    run: ({ mod }) => available().includes(canonical(mod)),
  }),
  defineQuery({
    name: 'kmod.is_loaded',
    summary: 'Returns whether a module is loaded.',
    parameters: { mod },
    run: async ({ mod }) => (await loadedModules(new Answers())).includes(canonical(mod)),
  }),
  defineQuery({
    name: 'kmod.mod_list',
    summary: 'Lists the loaded modules.',
    parameters: { only_persist: optional(flag, 'Whether to list those to load at boot instead.', false) },
    async run({ only_persist }) {
      const names = only_persist
        ? (await readTextFile(bootList())).lines.map(moduleOn)
        : await loadedModules(new Answers());
      return names.filter((name) => name !== '').sort();
    },
  }),
  defineQuery({
    name: 'kmod.lsmod',
    summary: 'Returns each loaded module with its size and what uses it.',
    parameters: {},
    async run() {
      const rows = (await new Answers().lines('lsmod')).slice(1).map((line) => line.trim().split(/\s+/));
      return rows.map(([module, size, depcount, deps]) =>
        dict({ size, module, depcount, deps: deps?.split(',') ?? [] }),
      );
    },
  }),
  defineHost({
    name: 'kmod.load',
    summary: 'Loads a module, and lists those that this brought in.',
    parameters: { mod, persist },
    async run({ mod, persist }, context) {
      const { changes } = await applyNow(await planPresent([mod], persist, new Answers(), context), context);
      return [...changes.keys()];
    },
  }),
  defineHost({
    name: 'kmod.remove',
    summary: 'Unloads a module, and lists what was removed.',
    parameters: { mod, persist, comment },
    async run(args, context) {
      const { changes } = await applyNow(await planAbsent([args.mod], args, new Answers(), context), context);
      return [...changes.keys()];
    },
  }),
];
