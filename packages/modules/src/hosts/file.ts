import { isIP } from 'node:net';
import type { Dict } from '@brine/core';
import { text, type HostContext, type Plan, type ValueType } from '@brine/functions';
import { planEdit, readTextFile, type Revision } from '../file/edit';
import { settingOf } from '../host/setting';
import { HostsTable } from './table';

export const address: ValueType<string> = {
  label: 'an IP address',
  read: (value) => (typeof value === 'string' && isIP(value) !== 0 ? value : undefined),
};

/** Trees also write several names in one text, with spaces between them. */
export const hostNames: ValueType<string[]> = {
  label: "a host's name, with no '#' or line break",
  read(value) {
    const written = text.read(value)?.trim();
    return written === undefined || /[#\n\r\0]/.test(written) ? undefined : (written.match(/\S+/g) ?? []);
  },
};

export interface Report {
  readonly changes: Dict;
  readonly comments?: NonNullable<Revision['comments']>;
}

export async function readHosts(context: HostContext): Promise<HostsTable> {
  return new HostsTable((await readTextFile(await settingOf('hosts.file', context))).lines);
}

/** `edit` changes the table, and says what it did. */
export async function planHosts(context: HostContext, edit: (table: HostsTable) => Report): Promise<Plan> {
  const path = await settingOf('hosts.file', context);
  return planEdit({ path, ifMissing: 'create' }, context, (file) => {
    const table = new HostsTable(file.lines);
    const report = edit(table);
    return { lines: table.lines, ...report };
  });
}
