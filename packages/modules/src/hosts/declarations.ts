import { dict, type Dict } from '@brine/core';
import { defineHost, defineQuery, defineState, flag, oneOrMore, optional, required, text } from '@brine/functions';
import type { DeclaredStateFunction, HostContext, HostFunction } from '@brine/functions';
import { applyNow } from '../file/edit';
import { address, hostNames, planHosts, readHosts, type Report } from './file';
import type { HostsTable } from './table';

const name = required(hostNames, 'The name of the host.');
const addresses = required(oneOrMore(address), 'Its address or addresses.');
const ip = required(address, 'The address.');

interface Wanted {
  readonly name: readonly string[];
  readonly ip: readonly string[];
  readonly comment: string;
  readonly clean: boolean;
}

function keepPresent(table: HostsTable, { name: names, ip: ips, comment, clean }: Wanted): Report {
  const [added, commented, removed] = [dict(), dict(), dict()];
  for (const each of ips) {
    const present = table.namesOf(each);
    const due = names.filter((host) => !present.includes(host));
    for (const host of due) table.add(each, host);
    if (due.length > 0) added.set(each, due);
    if (comment === '' || table.commentOf(each) === comment) continue;
    table.setComment(each, comment);
    commented.set(each, [comment]);
  }
  const others = [...new Set(names.flatMap((host) => table.addressesOf(host)))].filter((each) => !ips.includes(each));
  for (const each of clean ? others : []) {
    removed.set(
      each,
      table.namesOf(each).filter((host) => names.includes(host)),
    );
    for (const host of names) table.remove(each, host);
  }
  const subject = `Host ${names.join(' ')} (${ips.join(', ')})`;
  const note =
    clean || others.length === 0 ? '' : `. It is also listed for ${others.join(', ')}, which clean: True would remove`;
  return {
    changes: new Map(Object.entries({ added, comment_added: commented, removed }).filter(([, part]) => part.size > 0)),
    comments: {
      right: `${subject} already present${note}`,
      pending: `${subject} would be set${note}`,
      done: `${subject} was set${note}`,
    },
  };
}

export const hostStates: readonly DeclaredStateFunction[] = [
  defineState({
    name: 'host.present',
    summary: 'Keeps a name for an address in the hosts file, which the setting hosts.file names.',
    parameters: {
      name,
      ip: addresses,
      comment: optional(text, 'A comment at the end of the line.', ''),
      clean: optional(flag, 'Whether the name is taken from every other address.', false),
    },
    plan: (args, context) =>
      planHosts(context, (table) => keepPresent(table, { ...args, comment: args.comment.trim() })),
  }),
  defineState({
    name: 'host.absent',
    summary: 'Takes a name from an address in the hosts file.',
    parameters: { name, ip: addresses },
    plan: (args, context) =>
      planHosts(context, (table) => {
        for (const each of args.ip) for (const host of args.name) table.remove(each, host);
        const subject = `Host ${args.name.join(' ')} (${args.ip.join(', ')})`;
        const comments = {
          right: `${subject} already absent`,
          pending: `${subject} would be removed`,
          done: `${subject} was removed`,
        };
        return { changes: dict({ host: args.name.join(' ') }), comments };
      }),
  }),
  defineState({
    name: 'host.only',
    summary: 'Keeps an address at exactly the given names in the hosts file.',
    parameters: {
      name: ip,
      hostnames: required(oneOrMore(hostNames), 'The names, in order. With none, the address goes.'),
    },
    plan: (args, context) =>
      planHosts(context, (table) => {
        const [old, wanted] = [table.namesOf(args.name).join(' '), args.hostnames.flat().join(' ')];
        if (old !== wanted) table.setNames(args.name, args.hostnames.flat());
        const subject = `IP address ${args.name}`;
        const fate = `changed from "${old}" to "${wanted}"`;
        const comments = {
          right: `${subject} already set to "${wanted}"`,
          pending: `${subject} would be ${fate}`,
          done: `${subject} ${fate}`,
        };
        return { changes: new Map([[args.name, dict({ old, new: wanted })]]), comments };
      }),
  }),
];

async function change(context: HostContext, edit: (table: HostsTable) => unknown): Promise<true> {
  const plan = await planHosts(context, (table) => {
    edit(table);
    return { changes: dict() };
  });
  await applyNow(plan, context);
  return true;
}

function describe(table: HostsTable): Dict {
  const hosts = new Map<string, { aliases: string[]; comment: string | undefined }>();
  for (const entry of table.entries) {
    const { aliases = [], comment } = hosts.get(entry.ip) ?? {};
    hosts.set(entry.ip, { aliases: [...aliases, ...entry.names], comment: entry.comment || comment });
  }
  return new Map([...hosts].map(([each, fields]) => [each, dict(fields)]));
}

export const hostsFunctions: readonly HostFunction[] = [
  defineQuery({
    name: 'hosts.list_hosts',
    summary: 'Returns the names and the comment of each address in the hosts file.',
    parameters: {},
    run: async (_, context) => describe(await readHosts(context)),
  }),
  defineQuery({
    name: 'hosts.get_ip',
    summary: "Returns the first address of a name in the hosts file, or ''.",
    parameters: { host: required(text, 'The name.') },
    run: async ({ host }, context) => (await readHosts(context)).addressesOf(host)[0] ?? '',
  }),
  defineQuery({
    name: 'hosts.get_alias',
    summary: 'Lists the names of an address in the hosts file.',
    parameters: { ip },
    run: async (args, context) => (await readHosts(context)).namesOf(args.ip),
  }),
  defineQuery({
    name: 'hosts.has_pair',
    summary: 'Tells whether an address has a name in the hosts file.',
    parameters: { ip, alias: required(oneOrMore(text), 'The name, or several that it must all have.') },
    async run(args, context) {
      const names = (await readHosts(context)).namesOf(args.ip);
      return args.alias.every((alias) => names.includes(alias));
    },
  }),
  defineHost({
    name: 'hosts.add_host',
    summary: 'Gives an address one more name in the hosts file.',
    parameters: { ip, alias: name },
    run: (args, context) =>
      change(context, (table) => keepPresent(table, { name: args.alias, ip: [args.ip], comment: '', clean: false })),
  }),
  defineHost({
    name: 'hosts.set_host',
    summary: 'Replaces the names of an address in the hosts file.',
    parameters: { ip, alias: name, comment: optional(text, 'A comment at the end of the line.') },
    run: (args, context) => change(context, (table) => table.setNames(args.ip, args.alias, args.comment)),
  }),
  defineHost({
    name: 'hosts.rm_host',
    summary: 'Takes a name from an address in the hosts file.',
    parameters: { ip, alias: name },
    run: (args, context) => change(context, (table) => args.alias.forEach((alias) => table.remove(args.ip, alias))),
  }),
];
