import { mkdir } from 'node:fs/promises';
import { dict, type Dict } from '@brine/core';
import { defineHost, defineQuery, flag, integer, optional, required } from '@brine/functions';
import type { Arguments, HostContext, HostFunction } from '@brine/functions';
import { applyNow } from '../file/edit';
import { act } from '../host/act';
import { targetAt } from '../host/paths';
import { activeMounts, activeSwaps, mountAt, realPath } from './active';
import { mount, remount, unmount } from './commands';
import { planEntry, planRemoval, readFstab } from './fstab';
import { absolute, config, deviceName, dump, match_on, mkmnt, not_change, opts, pass_num } from './parameters';
import { point, pointOrNone, typeName, user } from './parameters';

const mountParameters = {
  name: point,
  device: optional(deviceName, 'What to mount. By default, what fstab has for the mount point.'),
  mkmnt,
  fstype: optional(typeName, 'The type of the file system.', ''),
  opts,
  user,
};

const line = { name: required(pointOrNone, 'The mount point.'), device: required(deviceName, 'The device.') };
const area = required(absolute, 'The device or file.');

async function mountNow(args: Arguments<typeof mountParameters>, context: HostContext): Promise<true> {
  const { name, device } = args;
  if (args.mkmnt && !targetAt(name)) await mkdir(name, { recursive: true });
  await mount(args, device === undefined ? undefined : { ...args, device }, context);
  return true;
}

export const mountFunctions: readonly HostFunction[] = [
  defineQuery({
    name: 'mount.active',
    summary: 'Returns what is mounted, by mount point.',
    parameters: {
      extended: optional(flag, "Whether the file system's own options are given apart, as superopts.", false),
    },
    run: ({ extended }) =>
      new Map(
        [...activeMounts()].map(([point, { device, fstype, opts, superopts }]) => {
          const options = extended
            ? { opts: [...opts], superopts: [...superopts] }
            : { opts: [...opts, ...superopts.slice(1)] };
          return [point, dict({ device, alt_device: device, fstype, ...options })];
        }),
      ),
  }),
  defineQuery({
    name: 'mount.is_mounted',
    summary: 'Returns whether something is mounted on a path.',
    parameters: { name: point },
    run: ({ name }) => mountAt(name) !== undefined,
  }),
  defineQuery({
    name: 'mount.fstab',
    summary: "Returns fstab's lines, by mount point. One that repeats gets an underscore.",
    parameters: { config },
    async run({ config }) {
      const entries: Dict = new Map();
      for (const { name, device, fstype, opts, dump, pass_num } of await readFstab(config)) {
        let key = name;
        while (entries.has(key)) key += '_';
        entries.set(key, dict({ device, fstype, opts: [...opts], dump: String(dump), pass: String(pass_num) }));
      }
      return entries;
    },
  }),
  defineQuery({ name: 'mount.swaps', summary: 'Returns the swap areas in use.', parameters: {}, run: activeSwaps }),
  defineHost({
    name: 'mount.mount',
    summary: 'Mounts a file system.',
    parameters: mountParameters,
    refuses: ['util'],
    run: mountNow,
  }),
  defineHost({
    name: 'mount.remount',
    summary: 'Changes the options of a mount, or mounts it.',
    parameters: mountParameters,
    async run(args, context) {
      const active = mountAt(args.name);
      if (!active) return mountNow(args, context);
      await remount(args, { ...args, device: args.device ?? active.device }, context);
      return true;
    },
  }),
  defineHost({
    name: 'mount.umount',
    summary: 'Unmounts a file system.',
    parameters: {
      name: point,
      device: optional(deviceName, 'The device to unmount, in place of whatever is on the mount point.'),
      user,
      lazy: optional(flag, 'Whether to detach it even while it is in use.', false),
    },
    refuses: ['util'],
    async run({ name, device, user, lazy }, context) {
      await unmount({ name: device ?? name, user }, context, lazy);
      return true;
    },
  }),
  defineHost({
    name: 'mount.set_fstab',
    summary: 'Puts a line in fstab, and returns new, change or present.',
    parameters: {
      ...line,
      fstype: required(typeName, 'The type of the file system.'),
      opts,
      dump,
      pass_num,
      config,
      match_on,
      not_change,
    },
    async run(args, context) {
      const { changes } = await applyNow(await planEntry(args, args, context), context);
      return changes.get('persist') ?? 'present';
    },
  }),
  defineHost({
    name: 'mount.rm_fstab',
    summary: 'Takes a line out of fstab.',
    parameters: { ...line, config },
    run: async (args, context) => (await applyNow(await planRemoval(args, 'removed', context), context)).result,
  }),
  defineHost({
    name: 'mount.swapon',
    summary: 'Starts to use a swap area.',
    parameters: { name: area, priority: optional(integer, 'Areas with a higher one are used first.') },
    async run({ name, priority }, context) {
      const isNew = !activeSwaps().has(realPath(name));
      if (isNew) await act('swapon', [...(priority === undefined ? [] : [`--priority=${priority}`]), name], context);
      return dict({ stats: activeSwaps().get(realPath(name)), new: isNew });
    },
  }),
  defineHost({
    name: 'mount.swapoff',
    summary: 'Stops using a swap area. Returns None if it was not in use.',
    parameters: { name: area },
    async run({ name }, context) {
      if (!activeSwaps().has(realPath(name))) return null;
      await act('swapoff', [name], context);
      return true;
    },
  }),
];
