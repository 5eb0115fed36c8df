import { readlinkSync } from 'node:fs';
import { entryAt } from '../host/paths';
import { readSystemFile } from '../host/query';

/** Where Debian's and Red Hat's programs keep their files, which have one form. */
const FOLDERS = ['/var/lib/dpkg/alternatives', '/var/lib/alternatives'];

/** The alternatives that share one name. */
export interface Group {
  readonly isAuto: boolean;
  readonly link: string;
  readonly priorities: ReadonlyMap<string, number>;
}

/**
 * The lines are the mode, the link, two for each link that follows it, and an empty one. Then each choice has its path,
 * its priority, and a line for each follower. Red Hat writes `@family@` before a priority.
 */
export function parseGroup(text: string): Group {
  const [mode, link = '', ...rest] = text.split('\n');
  const end = rest.indexOf('');
  const priorities = new Map<string, number>();
  for (let at = end + 1; end >= 0 && rest[at]; at += 2 + end / 2)
    priorities.set(rest[at] ?? '', parseInt(rest[at + 1]?.replace(/^@.*@/, '') ?? '', 10));
  return { isAuto: mode === 'auto', link, priorities };
}

export function readGroup(name: string): Group | undefined {
  const text = FOLDERS.map((folder) => readSystemFile(`${folder}/${name}`)).find(Boolean);
  return text === undefined ? undefined : parseGroup(text);
}

export function currentOf(name: string): string | undefined {
  const link = `/etc/alternatives/${name}`;
  return !name.includes('/') && entryAt(link)?.isSymbolicLink() ? readlinkSync(link) : undefined;
}
