import { BrineError } from '@brine/core';
import type { HostContext } from '@brine/functions';
import { act } from '../host/act';
import { mountAt } from './active';
import type { Source } from './devices';

/** `user` is whom to run the program as. */
export interface Place {
  readonly name: string;
  readonly user?: string | undefined;
}

/** Without a source, mount(8) takes it from fstab. */
export async function mount({ name, user }: Place, source: Source | undefined, context: HostContext): Promise<void> {
  const type = source?.fstype ? ['--types', source.fstype] : [];
  const details = source ? [...type, '--options', source.opts.join(), '--source', source.device] : [];
  await act('mount', [...details, '--target', name], context, { runas: user });
  // With nofail, mount(8) succeeds without a device.
  if (!mountAt(name)) throw new BrineError(`mount ended well, but nothing is mounted on ${name}`);
}

export function remount(place: Place, source: Source, context: HostContext): Promise<void> {
  const opts = source.opts.map((option) => (option === 'rbind' ? 'bind' : option));
  return mount(place, { ...source, opts: ['remount', ...opts] }, context);
}

export async function unmount({ name, user }: Place, context: HostContext, lazy = false): Promise<void> {
  // The kernel would answer by making it read-only.
  if (name === '/') throw new BrineError('the root file system cannot be unmounted');
  await act('umount', [...(lazy ? ['--lazy'] : []), '--', name], context, { runas: user });
}
