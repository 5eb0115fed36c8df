import { open } from 'node:fs/promises';
import { isIP } from 'node:net';
import { errorCode, type Dict } from '@brine/core';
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
  let bytes: Buffer = Buffer.alloc(0);
  const plan = await planEdit({ path, ifMissing: 'create' }, context, (file) => {
    const table = new HostsTable(file.lines);
    const report = edit(table);
    bytes = file.withLines(table.lines);
    return { bytes, ...report };
  });
  if (plan.kind !== 'change') return plan;
  return {
    ...plan,
    async apply(functions) {
      try {
        return await plan.apply(functions);
      } catch (error) {
        if (!(error instanceof Error) || errorCode(error.cause) !== 'EBUSY') throw error;
        await overwrite(path, bytes);
        return { result: true, comment: `File ${path} updated`, changes: plan.changes };
      }
    },
  };
}

/** In a container /etc/hosts is a mount point, which no other file can be put in the place of. */
async function overwrite(path: string, bytes: Buffer): Promise<void> {
  const file = await open(path, 'r+');
  try {
    await file.writeFile(bytes);
    await file.truncate(bytes.length);
    await file.sync();
  } finally {
    await file.close();
  }
}
