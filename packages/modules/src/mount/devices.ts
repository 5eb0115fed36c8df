import { BrineError, Pattern } from '@brine/core';
import type { Resource } from '@brine/functions';
import type { Answers } from '../host/answers';
import { targetAt } from '../host/paths';
import { readSystemFile } from '../host/query';
import { realPath, type ActiveMount } from './active';
import { withoutEndSlash } from './fields';

const TAG = /^(UUID|LABEL|PARTUUID|PARTLABEL)=(.*)$/s;

/** File systems to which the device is a mere label. */
const VIRTUAL = new Set(
  'tmpfs ramfs proc sysfs devtmpfs devpts cgroup cgroup2 hugetlbfs mqueue bpf debugfs tracefs securityfs fusectl overlay'.split(
    ' ',
  ),
);

export interface Source {
  readonly device: string;
  readonly fstype: string;
  readonly opts: readonly string[];
}

export function isBind({ opts }: Source): boolean {
  return opts.includes('bind') || opts.includes('rbind');
}

/** Whether the device names something on this host, unlike `server:/export`, `//server/share` or `tmpfs`. */
export function isLocal({ device, fstype }: Source): boolean {
  return TAG.test(device) || (/^\/(?!\/)/.test(device) && !VIRTUAL.has(fstype));
}

/** The real path of a device that is given by a path or a tag, if it is there. */
export async function findDevice(device: string, answers: Answers): Promise<string | undefined> {
  const [, tag, value = ''] = TAG.exec(device) ?? [];
  const path = tag ? `/dev/disk/by-${tag.toLowerCase()}/${value.replaceAll('"', '')}` : device;
  if (targetAt(path)) return realPath(path);
  const answer = tag ? await answers.of('findfs', device) : undefined;
  return answer?.status === 0 ? realPath(answer.stdout.trim()) : undefined;
}

export async function missingDevice(source: Source, answers: Answers): Promise<Resource[]> {
  if (!isLocal(source) || (await findDevice(source.device, answers))) return [];
  return [{ kind: isBind(source) ? 'directory' : 'file', name: source.device }];
}

/** Whether `active` is a mount of `source`, by whichever of its names. */
export async function isMountOf(source: Source, active: ActiveMount, answers: Answers): Promise<boolean> {
  if (isBind(source)) {
    const [from, to] = [targetAt(source.device), targetAt(active.point)];
    return from !== undefined && from.dev === to?.dev && from.ino === to.ino;
  }
  if (VIRTUAL.has(source.fstype)) return source.fstype === active.fstype;
  const plain = (device: string): string => withoutEndSlash(device.replace(/^\w+#/, ''));
  if (plain(source.device) === plain(active.device)) return true;
  const path = isLocal(source) ? await findDevice(source.device, answers) : undefined;
  if (path === undefined) return false;
  const block = `/sys/dev/block/${active.numbers}`;
  // The kernel calls the device that it booted from /dev/root.
  const kernelName = /^DEVNAME=(.*)/m.exec(readSystemFile(`${block}/uevent`) ?? '')?.[1] ?? '';
  return [realPath(active.device), `/dev/${kernelName}`, readSystemFile(`${block}/loop/backing_file`)].includes(path);
}

export function matchesAny(patterns: readonly string[], { device }: ActiveMount): boolean {
  return patterns.some((source) => [device, realPath(device)].some((name) => new Pattern(source).match(name)));
}

/** The device's other name of the given kind, as `UUID=...` for `/dev/sda1`. */
export async function renamedDevice(device: string, kind: string | undefined, answers: Answers): Promise<string> {
  const prefix = kind === 'device' ? '/' : `${kind?.toUpperCase() ?? ''}=`;
  if (kind === undefined || device.startsWith(prefix)) return device;
  const path = await findDevice(device, answers);
  if (path !== undefined && kind === 'device') return path;
  const answer = path && (await answers.of('blkid', '--output=value', `--match-tag=${kind.toUpperCase()}`, path));
  if (!answer || answer.stdout.trim() === '') throw new BrineError(`Device ${device} cannot be converted to ${kind}`);
  return prefix + answer.stdout.trim();
}
