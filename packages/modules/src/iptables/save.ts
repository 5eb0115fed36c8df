import { BrineError, dict, isList, Pattern, str } from '@brine/core';
import type { HostContext, Plan } from '@brine/functions';
import { planEdit } from '../file/edit';
import type { Answers } from '../host/answers';
import { programOf, type Family } from './table';

/** The files from which each family of systems restores its rules at boot. */
const SAVED_RULES = new Map<string, Record<Family, string>>([
  ['Debian', { ipv4: '/etc/iptables/rules.v4', ipv6: '/etc/iptables/rules.v6' }],
  ['RedHat', { ipv4: '/etc/sysconfig/iptables', ipv6: '/etc/sysconfig/ip6tables' }],
  ['Arch', { ipv4: '/etc/iptables/iptables.rules', ipv6: '/etc/iptables/ip6tables.rules' }],
  ['Alpine', { ipv4: '/etc/iptables/rules-save', ipv6: '/etc/iptables/rules6-save' }],
]);

export function savedRulesFile(family: Family, { grains }: HostContext): string {
  const system = str(grains.get('os_family') ?? '');
  const path = SAVED_RULES.get(system)?.[family];
  if (path === undefined) throw new BrineError(`the ${system} family has no usual file for rules, so name one`);
  return path;
}

/** Dates and packet counts differ at every save. */
function essenceOf(lines: readonly string[]): string {
  return lines.flatMap((line) => (/^(#|\s*$)/.test(line) ? [] : line.replace(/ \[\d+:\d+\]$/, ''))).join('\n');
}

async function rulesToSave(family: Family, answers: Answers, { functions }: HostContext): Promise<string[]> {
  const setting = await functions.call({ fun: 'config.option', args: ['iptables.save_filters'], kwargs: new Map() });
  const filters = isList(setting) ? setting.map((source) => new Pattern(str(source))) : [];
  const lines = await answers.lines(`${programOf(family)}-save`);
  return lines.filter((line) => !filters.some((filter) => filter.search(line)));
}

export async function planSave(path: string, family: Family, answers: Answers, context: HostContext): Promise<Plan> {
  const live = await rulesToSave(family, answers, context);
  return planEdit({ path, ifMissing: 'create', makedirs: true }, context, ({ lines }) => ({
    lines: essenceOf(lines) === essenceOf(live) ? lines : live,
    changes: dict({ saved: path }),
    comments: {
      right: `The rules are already saved in ${path}`,
      pending: `The rules would be saved in ${path}`,
      done: `The rules were saved in ${path}`,
    },
  }));
}
