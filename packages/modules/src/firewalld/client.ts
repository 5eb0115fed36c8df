import type { HostContext, NeedsPlan } from '@brine/functions';
import { act, unlessInstalled } from '../host/act';
import type { Answers } from '../host/answers';
import { needs } from '../plans';

export const FIREWALL_CMD = 'firewall-cmd';

/** The settings of a zone or a service, by the headings under which firewall-cmd lists them. */
export type Settings = ReadonlyMap<string, readonly string[]>;

/** Reads what `--list-all-zones` or `--info-service` prints. Items follow a heading, or stand on lines of their own. */
export function parseListing(lines: readonly string[]): Map<string, Settings> {
  const listed = new Map<string, Settings>();
  let settings = new Map<string, string[]>();
  let items: string[] = [];
  for (const line of lines.filter((line) => line.trim() !== '')) {
    const [, heading, rest = ''] = /^ {2}([^:]+):(.*)/.exec(line) ?? [];
    if (line.startsWith('\t')) items.push(line.trim());
    else if (heading !== undefined) settings.set(heading, (items = rest.match(/\S+/g) ?? []));
    else listed.set(line.replace(/ .*/, ''), (settings = new Map<string, string[]>()));
  }
  return listed;
}

export async function permanentZones(answers: Answers): Promise<Map<string, Settings>> {
  return parseListing(await answers.lines(FIREWALL_CMD, '--permanent', '--list-all-zones'));
}

export async function words(answers: Answers, ...args: string[]): Promise<string[]> {
  return (await answers.lines(FIREWALL_CMD, ...args)).flatMap((line) => line.match(/\S+/g) ?? []);
}

export async function firewallCmd(args: readonly string[], context: HostContext): Promise<string> {
  return (await act(FIREWALL_CMD, args, context)).stdout.trim();
}

/** The plan of a state that cannot look because firewalld is not there, or undefined when it is. */
export async function unlessRunning(pending: NeedsPlan['pending'], answers: Answers): Promise<NeedsPlan | undefined> {
  const absence = unlessInstalled(FIREWALL_CMD, pending);
  if (absence || (await answers.of(FIREWALL_CMD, '--get-default-zone')).status === 0) return absence;
  const { stderr } = await answers.of(FIREWALL_CMD, '--get-default-zone');
  return {
    ...needs([{ kind: 'service', name: 'firewalld' }], pending),
    comment: `firewalld does not answer: ${stderr.trim()}`,
  };
}
