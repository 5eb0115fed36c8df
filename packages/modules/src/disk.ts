import { BrineError, dict, type Dict } from '@brine/core';
import { defineQuery, optional, required, text, type HostFunction } from '@brine/functions';
import { describeFailure } from './host/act';
import { query } from './host/query';

/** Salt lets more through, but the others change the columns or need a value. */
const DF_FLAGS = /^[aklPv]*$/;

/** In `df -P`, both the device and the mount point may hold spaces. */
const DF_ROW = /^(.*?) +(\d+|-) +(-?\d+|-) +(-?\d+|-) +(\d+%|-) +(\/.*)$/gm;

const flags = optional(text, "Some of df's flags: a for all file systems, l for local ones only.", '');

async function df(more: string, describe: (columns: string[]) => Dict | string): Promise<Dict> {
  const answer = await query('df', [`-Pk${more}`]);
  const rows = [...answer.stdout.matchAll(DF_ROW)].map((row) => row.slice(1));
  // One mount that cannot be read makes df fail, after it has listed the others.
  if (rows.length === 0 && answer.status !== 0) throw new BrineError(describeFailure('df', answer));
  return new Map(rows.map((columns) => [columns[5] ?? '', describe(columns)]));
}

function checkedFlags(given: string): string {
  if (DF_FLAGS.test(given)) return given;
  throw new BrineError(`the flags must be some of a, k, l, P and v, not '${given}'`);
}

function checkedDevice(device: string): string {
  if (device.startsWith('/')) return device;
  throw new BrineError(`the device must be an absolute path, not '${device}'`);
}

export const diskFunctions: readonly HostFunction[] = [
  defineQuery({
    name: 'disk.usage',
    summary: 'Returns the size and use of each mounted file system, as df gives them.',
    parameters: { args: flags },
    run: ({ args }) =>
      df(checkedFlags(args), ([filesystem, blocks, used, available, capacity]) =>
        dict({ filesystem, '1K-blocks': blocks, used, available, capacity }),
      ),
  }),
  defineQuery({
    name: 'disk.inodeusage',
    summary: 'Returns the inodes of each mounted file system, as df gives them.',
    parameters: { args: flags },
    run: ({ args }) =>
      df(`i${checkedFlags(args)}`, ([filesystem, inodes, used, free, use]) =>
        dict({ inodes, used, free, use, filesystem }),
      ),
  }),
  defineQuery({
    name: 'disk.percent',
    summary: 'Returns how full each mounted file system is, or one of them.',
    parameters: { args: optional(text, 'A mount point. One that is not there gives an empty mapping.') },
    async run({ args }) {
      const all = await df('', (columns) => columns[4] ?? '');
      return args ? (all.get(args) ?? dict()) : all;
    },
  }),
  defineQuery({
    name: 'disk.blkid',
    summary: 'Returns the UUID, label and type of block devices.',
    parameters: {
      device: optional(text, 'The one device to look at.'),
      token: optional(text, 'What the devices must have, such as TYPE=ext4.'),
    },
    async run({ device, token }) {
      const { stdout } = await query('blkid', device ? [checkedDevice(device)] : token ? ['-t', token] : []);
      const tagsIn = (line: string): Dict =>
        new Map(Array.from(line.matchAll(/(\w+)="((?:[^"\\]|\\.)*)"/g), ([, tag = '', value = '']) => [tag, value]));
      return new Map(Array.from(stdout.matchAll(/^(\S+): (.*)/gm), ([, name = '', tags = '']) => [name, tagsIn(tags)]));
    },
  }),
  defineQuery({
    name: 'disk.fstype',
    summary: 'Returns the type of the file system on a block device, or empty text if it has none.',
    parameters: { device: required(text, 'The device.') },
    run: async ({ device }) =>
      (await query('blkid', ['-o', 'value', '-s', 'TYPE', checkedDevice(device)])).stdout.trim(),
  }),
];
