import { dict, type Dict } from '@brine/core';
import { defineHost, defineQuery, optional, Returned, text, type HostFunction } from '@brine/functions';
import type { Answer } from '../host/query';
import { checkOperand } from '../host/tool';
import { Order } from './order';
import { pipInstallParameters, pipParameters, REFUSED_BY_PIP } from './parameters';
import { Pip } from './pip';
import { canonical } from './requirements';

/** On a command line commas part the packages, but for those between the conditions of one. */
function separately(pkgs: readonly string[] = []): string[] {
  return pkgs.flatMap((item) => item.split(/,(?![\s]*[<>=!~]|[^[]*\])/)).map(checkOperand);
}

function resultOf({ status, stdout, stderr }: Answer): Returned {
  return new Returned(dict({ retcode: status, stdout: stdout.trimEnd(), stderr: stderr.trimEnd() }), status);
}

export const pipFunctions: readonly HostFunction[] = [
  defineQuery({
    name: 'pip.list',
    summary: 'Returns the version of each installed Python package.',
    parameters: { prefix: optional(text, 'The start of the names to list.', ''), ...pipParameters },
    async run(args, context): Promise<Dict> {
      const installed = [...(await new Pip(args, context).installed())];
      const listed = installed.filter(([key]) => key.startsWith(canonical(args.prefix)));
      return new Map(listed.map(([, { name, version }]) => [name, version]));
    },
  }),
  defineQuery({
    name: 'pip.freeze',
    summary: 'Returns the installed Python packages as the lines of a requirements file.',
    parameters: pipParameters,
    async run(args, context) {
      const pip = new Pip(args, context);
      return pip.outputOf(await pip.run(['freeze', '--all'])).match(/.+/g) ?? [];
    },
  }),
  defineQuery({
    name: 'pip.version',
    summary: 'Returns the version of pip.',
    parameters: pipParameters,
    async run(args, context) {
      const pip = new Pip(args, context);
      return /^pip (\S+)/m.exec(pip.outputOf(await pip.run(['--version'])))?.[1] ?? null;
    },
  }),
  defineHost({
    name: 'pip.install',
    summary: 'Installs Python packages, and returns the exit status and output of pip.',
    parameters: pipInstallParameters,
    refuses: REFUSED_BY_PIP,
    async run(args, context) {
      const order = new Order(new Pip(args, context), { ...args, pkgs: separately(args.pkgs) });
      return resultOf(await order.install(order.named));
    },
  }),
  defineHost({
    name: 'pip.uninstall',
    summary: 'Removes Python packages, and returns the exit status and output of pip.',
    parameters: { pkgs: pipInstallParameters.pkgs, ...pipParameters },
    refuses: ['requirements', 'use_vt'],
    run: async (args, context) =>
      resultOf(await new Pip(args, context).run(['uninstall', '-y', ...args.extra_args, ...separately(args.pkgs)])),
  }),
];
