import { dict, str } from '@brine/core';
import { defineState, flag, mapping, oneOrMore, optional, required, text } from '@brine/functions';
import type { Arguments, ChangePlan, Plan, PlanContext } from '@brine/functions';
import { findParents, folderResource, withFolders } from '../file/folders';
import { Accounts } from '../host/accounts';
import { Answers } from '../host/answers';
import { targetAt } from '../host/paths';
import { onceThere } from '../plans';
import { inSteps, step } from '../steps';
import { mountAt, type ActiveMount } from './active';
import { mount, remount, unmount } from './commands';
import { isMountOf, matchesAny, missingDevice } from './devices';
import { planEntry, readFstab } from './fstab';
import { driftOf, type Hints } from './options';
import {
  config,
  deviceName,
  dump,
  match_on,
  mkmnt,
  optionList,
  opts,
  pass_num,
  point,
  typeName,
  user,
} from './parameters';

const parameters = {
  name: point,
  device: required(deviceName, 'What to mount: a path, UUID=..., LABEL=... or a share.'),
  fstype: required(typeName, 'The type of the file system.'),
  mkmnt,
  opts,
  dump,
  pass_num,
  config,
  persist: optional(flag, 'Whether it is kept in fstab.', true),
  mount: optional(flag, 'Whether it is mounted now.', true),
  user,
  match_on,
  device_name_regex: optional(oneOrMore(text), 'Regexes for other names under which the device may show.', []),
  hidden_opts: optional(optionList, 'Options that the kernel does not show, and that so cause no remount.', []),
  extra_mount_invisible_options: optional(optionList, 'The same as hidden_opts.', []),
  extra_mount_invisible_keys: optional(optionList, 'The same, by the part before the equals sign.', []),
  extra_mount_ignore_fs_keys: optional(mapping, 'Such keys, by the type of file system.'),
  extra_mount_translate_options: optional(mapping, 'How the kernel shows options, by how they are given.'),
  bind_mount_copy_active_opts: optional(flag, 'Has no effect: a bind mount is compared by the options given.'),
};

type Mounted = Arguments<typeof parameters>;

/** Their options cannot be changed in place. */
const NO_REMOUNT = /^(nfs|cvfs|fuse|glusterfs)/;

function hintsOf(args: Mounted): Hints {
  const forType = optionList.read(args.extra_mount_ignore_fs_keys?.get(args.fstype) ?? []) ?? [];
  return {
    unseen: [
      ...args.hidden_opts,
      ...args.extra_mount_invisible_options,
      ...args.extra_mount_invisible_keys,
      ...forType,
    ],
    shownAs: new Map([...(args.extra_mount_translate_options ?? [])].map(([given, shown]) => [str(given), str(shown)])),
  };
}

function foldersFor(name: string): string[] {
  return [...findParents(name, true).toMake, name];
}

async function planMounting(args: Mounted, context: PlanContext): Promise<Plan> {
  const { name } = args;
  const isThere = mountAt(name) !== undefined || targetAt(name) !== undefined;
  const folders = isThere || !args.mkmnt ? [] : foldersFor(name);
  // Only trying shows whether the device holds a file system, and what is on it.
  const prediction = { comment: `${name} would be mounted`, changes: dict({ mount: true }), expected: null };
  const plan = step(
    { ...prediction, creates: folders.map(folderResource), hasUnknownEffects: true },
    `${name} was mounted`,
    () => withFolders(folders, { umask: context.umask }, () => mount(args, args, context)),
  );
  const missing = await missingDevice(args, context.observations.of(Answers));
  return onceThere(isThere || args.mkmnt ? missing : [...missing, folderResource(name)], plan);
}

function planUnmounting(args: Mounted, reason: string, context: PlanContext): ChangePlan {
  const prediction = { comment: `${args.name} would be unmounted`, changes: dict({ umount: reason }), expected: null };
  return step(prediction, `${args.name} was unmounted`, () => unmount(args, context));
}

async function planRemounting(args: Mounted, drift: string[], reason: string, context: PlanContext): Promise<Plan[]> {
  const { name, fstype } = args;
  if (NO_REMOUNT.test(fstype))
    return [
      planUnmounting(args, `Forced unmount and mount because ${reason}`, context),
      await planMounting(args, context),
    ];
  const changes = dict({ umount: `Forced remount because ${reason}` });
  const source = { ...args, opts: [...new Set([...args.opts, ...drift])] };
  const prediction = { comment: `${name} would be remounted`, changes, expected: null };
  return [step(prediction, `${name} was remounted`, () => remount(args, source, context))];
}

async function planCorrection(args: Mounted, active: ActiveMount, context: PlanContext): Promise<Plan[]> {
  const { observations } = context;
  if (!matchesAny(args.device_name_regex, active) && !(await isMountOf(args, active, observations.of(Answers)))) {
    const reason = `Forced unmount because devices don't match. Wanted: ${args.device}, current: ${active.device}`;
    return [planUnmounting(args, reason, context), await planMounting(args, context)];
  }
  const earlier = args.persist ? (await readFstab(args.config)).find(({ name }) => name === args.name) : undefined;
  const drift = await driftOf(args.opts, earlier?.opts ?? [], active, hintsOf(args), Accounts.of(context));
  return drift.length > 0 ? planRemounting(args, drift, `options (${[...drift].sort().join()}) changed`, context) : [];
}

function planFolderAlone({ name, mkmnt }: Mounted, { umask }: PlanContext): Plan[] {
  if (!mkmnt || mountAt(name) || targetAt(name)) return [];
  const folders = foldersFor(name);
  const prediction = {
    comment: `${name} would be created`,
    changes: dict({ directory: 'new' }),
    creates: folders.map(folderResource),
  };
  return [step(prediction, `${name} was created, not mounted`, () => withFolders(folders, { umask }))];
}

async function planNow(args: Mounted, context: PlanContext): Promise<Plan[]> {
  if (!args.mount) return planFolderAlone(args, context);
  const active = mountAt(args.name);
  return active ? planCorrection(args, active, context) : [await planMounting(args, context)];
}

const whenRight = (args: Mounted): string =>
  args.mount ? 'Target was already mounted' : `${args.name} is not to be mounted`;

export const mounted = defineState({
  name: 'mount.mounted',
  summary: 'Keeps a file system mounted, with the given options, and in fstab. A watched change remounts it.',
  parameters,
  async plan(args, context) {
    // fstab comes last, so that a mount which fails cannot stop the next boot.
    const entry = args.persist ? await planEntry(args, { ...args, updateWord: 'update' }, context) : undefined;
    return inSteps([...(await planNow(args, context)), entry], whenRight(args));
  },
  async react(args, context) {
    const steps =
      args.mount && mountAt(args.name) ? await planRemounting(args, [], 'a watched state changed', context) : [];
    return inSteps(steps, whenRight(args));
  },
});
