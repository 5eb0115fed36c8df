import { totalmem } from 'node:os';
import type { Accounts } from '../host/accounts';
import type { ActiveMount } from './active';

/** Flags that the kernel shows, by the option that clears each. */
const CLEARS = new Map(
  Object.entries({
    rw: 'ro',
    suid: 'nosuid',
    dev: 'nodev',
    exec: 'noexec',
    async: 'sync',
    atime: 'noatime',
    diratime: 'nodiratime',
    nolazytime: 'lazytime',
  }),
);

/** Options that are for mount(8), its helpers or the boot, and that the kernel does not show as they were given. */
const UNSEEN = new Set(
  (
    'defaults auto noauto nofail nobootwait _netdev comment user nouser users owner group bind rbind loop offset ' +
    'sizelimit remount shared rshared private rprivate slave rslave strictatime bg fg intr nointr soft retry actimeo ' +
    'port password pass credentials secret secretfile guest reconnect delay_connect nonempty transform_symlinks ' +
    'direct-io-mode backup-volfile-servers backupvolfile-server IdentityFile'
  ).split(' '),
);

const SHOWN_AS = new Map(Object.entries({ tcp: 'proto=tcp', udp: 'proto=udp' }));

/** What a tmpfs shows nothing of. */
const TMPFS_DEFAULTS = ['mode=1777', 'uid=0', 'gid=0', 'size=50%'];

const PAGE = 4096;
const LARGEST_PAGE = 65536;

/** What a state adds to the knowledge above. */
export interface Hints {
  readonly unseen: readonly string[];
  readonly shownAs: ReadonlyMap<string, string>;
}

const keyOf = (option: string): string => option.replace(/=.*/s, '');

/** The options that a remount would have to bring about. `earlier` are those that fstab has until now. */
export async function driftOf(
  wanted: readonly string[],
  earlier: readonly string[],
  active: ActiveMount,
  hints: Hints,
  accounts: Accounts,
): Promise<string[]> {
  const shown = [...active.opts, ...active.superopts];
  const isUnseen = (option: string): boolean =>
    /^x-/i.test(option) ||
    UNSEEN.has(keyOf(option)) ||
    [option, keyOf(option)].some((name) => hints.unseen.includes(name)) ||
    (active.fstype === 'ramfs' && keyOf(option) === 'size');
  const drift: string[] = [];
  for (const option of wanted.filter((option) => !isUnseen(option))) {
    const spelled = await withNumericId(hints.shownAs.get(option) ?? SHOWN_AS.get(option) ?? option, accounts);
    if (!isInEffect(spelled, shown, active.fstype)) drift.push(option);
  }
  const isDropped = (flag: string): boolean => earlier.includes(flag) && !wanted.includes(flag) && shown.includes(flag);
  return [...new Set([...drift, ...[...CLEARS].flatMap(([clearing, flag]) => (isDropped(flag) ? [clearing] : []))])];
}

async function withNumericId(option: string, accounts: Accounts): Promise<string> {
  const [, key, name = ''] = /^(uid|gid)=(\D.*)/.exec(option) ?? [];
  if (key === undefined) return option;
  return `${key}=${(key === 'uid' ? (await accounts.user(name))?.uid : (await accounts.group(name))?.gid) ?? name}`;
}

function isInEffect(option: string, shown: readonly string[], fstype: string): boolean {
  const flag = CLEARS.get(option);
  if (flag !== undefined) return !shown.includes(flag);
  const key = keyOf(option).replace(/^nfsvers$/, 'vers');
  const candidates = [...shown, ...(fstype === 'tmpfs' ? TMPFS_DEFAULTS : [])];
  const present = candidates.find((other) => keyOf(other) === key);
  if (present === undefined || !option.includes('=')) return present !== undefined;
  return isSameValue(key, valueOf(option), valueOf(present));
}

function valueOf(option: string): string {
  return option
    .slice(option.indexOf('=') + 1)
    .replaceAll('"', '')
    .replace(/^0+(?=\d)/, '');
}

function isSameValue(key: string, wanted: string, present: string): boolean {
  if (wanted === present) return true;
  // The kernel rounds a size to whole pages, and fills in a minor version or a level of compression.
  if (key === 'size')
    return Math.abs(amountOf(wanted) - amountOf(present)) < (wanted.endsWith('%') ? LARGEST_PAGE : PAGE);
  if (key === 'nr_inodes') return amountOf(wanted) === amountOf(present);
  return present.startsWith(`${wanted}${key === 'vers' ? '.' : ':'}`);
}

function amountOf(size: string): number {
  const unit = size.slice(-1).toLowerCase();
  return parseInt(size) * (unit === '%' ? totalmem() / 100 : 1024 ** ('kmgt'.indexOf(unit) + 1));
}
