import { BrineError, dict } from '@brine/core';
import { defineState, flag, oneOf, optional, required } from '@brine/functions';
import type { DeclaredStateFunction, HostContext, Plan } from '@brine/functions';
import { folderResource } from '../file/folders';
import { act } from '../host/act';
import { Answers } from '../host/answers';
import { targetAt } from '../host/paths';
import { needs, onceThere } from '../plans';
import { inSteps, step } from '../steps';
import { activeSwaps, mountAt } from './active';
import { mount, unmount } from './commands';
import { findDevice, isMountOf, missingDevice, renamedDevice } from './devices';
import { planEntry, planRemoval, readFstab, type FstabEntry } from './fstab';
import { mounted } from './mounted';
import {
  config,
  deviceName,
  dump,
  match_on,
  not_change,
  opts,
  pass_num,
  point,
  pointOrNone,
  typeName,
  user,
} from './parameters';

const lineParameters = {
  name: required(deviceName, 'The device.'),
  fs_file: required(pointOrNone, 'The mount point.'),
  mount_by: optional(
    oneOf('device', 'uuid', 'label', 'partuuid', 'partlabel'),
    'By which of its names fstab has the device.',
  ),
  config,
};

const unmounted = defineState({
  name: 'mount.unmounted',
  summary: 'Keeps a mount point free.',
  parameters: {
    name: point,
    device: optional(deviceName, 'If given, only a mount of this device is removed.'),
    config,
    persist: optional(flag, 'Whether it is taken out of fstab too.', false),
    user,
  },
  async plan(args, context) {
    const { name, device } = args;
    const active = mountAt(name);
    const answers = context.observations.of(Answers);
    const isOf = async (device: string, ...opts: string[]): Promise<boolean> =>
      active !== undefined && isMountOf({ device, fstype: '', opts }, active, answers);
    const isDue = device === undefined ? active : (await isOf(device)) || (await isOf(device, 'bind'));
    // It fails if the file system is in use by then.
    const prediction = { comment: `${name} would be unmounted`, changes: dict({ umount: true }), expected: null };
    const unmounting = isDue ? step(prediction, `${name} was unmounted`, () => unmount(args, context)) : undefined;
    const removal = args.persist ? await planRemoval(args, 'purged', context) : undefined;
    return inSteps([unmounting, removal], 'Target was already unmounted');
  },
});

function planSwapping(name: string, path: string | undefined, context: HostContext): Plan | undefined {
  const changes = dict({ type: null, size: null, used: null, priority: null });
  const prediction = { comment: `Swap ${name} would be activated`, changes, expected: null };
  if (path === undefined) return needs([{ kind: 'file', name }], prediction);
  if (activeSwaps().has(path)) return undefined;
  return {
    kind: 'change',
    ...prediction,
    async apply() {
      await act('swapon', ['--', path], context);
      const area = activeSwaps().get(path);
      if (!area) throw new BrineError(`Swap ${name} failed to activate`);
      return { result: true, comment: `Swap ${name} activated`, changes: area };
    },
  };
}

const swap = defineState({
  name: 'mount.swap',
  summary: 'Keeps a swap device or file in use, and in fstab.',
  parameters: {
    name: required(deviceName, 'The device or file.'),
    persist: optional(flag, 'Whether it is kept in fstab.', true),
    config,
  },
  async plan({ name, persist, config }, context) {
    const answers = context.observations.of(Answers);
    const path = await findDevice(name, answers);
    const areas = persist ? (await readFstab(config)).filter(({ fstype }) => fstype === 'swap') : [];
    const listed = await Promise.all(areas.map(({ device }) => findDevice(device, answers)));
    const entry = { device: name, name: 'none', fstype: 'swap', opts: ['defaults'], dump: 0, pass_num: 0 };
    const isListed = path !== undefined && listed.includes(path);
    const keeping =
      persist && !isListed ? await planEntry(entry, { config, match_on: [], not_change: true }, context) : undefined;
    return inSteps([planSwapping(name, path, context), keeping], `Swap ${name} already active`);
  },
});

async function planFirstMount(entry: FstabEntry, answers: Answers, context: HostContext): Promise<Plan | undefined> {
  const { name } = entry;
  if (entry.fstype === 'swap' || mountAt(name)) return undefined;
  const prediction = { comment: `${name} would be mounted`, changes: dict({ mount: true }), expected: null };
  const plan = step({ ...prediction, hasUnknownEffects: true }, `${name} was mounted`, () =>
    mount(entry, entry, context),
  );
  return onceThere([...(await missingDevice(entry, answers)), ...(targetAt(name) ? [] : [folderResource(name)])], plan);
}

const fstabPresent = defineState({
  name: 'mount.fstab_present',
  summary: 'Keeps a line in fstab.',
  parameters: {
    ...lineParameters,
    fs_vfstype: required(typeName, 'The type of the file system.'),
    fs_mntops: opts,
    fs_freq: dump,
    fs_passno: pass_num,
    mount: optional(flag, 'Whether it is mounted when its line is new.', true),
    match_on,
    not_change,
    fs_mount: optional(flag, 'Has no effect on Linux.'),
  },
  async plan(args, context) {
    const { fs_file: name, fs_vfstype: fstype, fs_mntops: opts, fs_freq: dump, fs_passno: pass_num } = args;
    const answers = context.observations.of(Answers);
    const entry = {
      device: await renamedDevice(args.name, args.mount_by, answers),
      name,
      fstype,
      opts,
      dump,
      pass_num,
    };
    const plan = await planEntry(entry, args, context);
    const isToMount = args.mount && plan.kind === 'change' && plan.changes.get('persist') === 'new';
    return inSteps([isToMount ? await planFirstMount(entry, answers, context) : undefined, plan], plan.comment);
  },
});

const fstabAbsent = defineState({
  name: 'mount.fstab_absent',
  summary: 'Keeps a line out of fstab.',
  parameters: lineParameters,
  async plan({ name, fs_file, mount_by, config }, context) {
    const device = await renamedDevice(name, mount_by, context.observations.of(Answers));
    return planRemoval({ name: fs_file, device, config }, 'removed', context);
  },
});

export const mountStates: readonly DeclaredStateFunction[] = [mounted, unmounted, swap, fstabPresent, fstabAbsent];
