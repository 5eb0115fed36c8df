import { defineHost, defineQuery, flag, optional, required, text, type HostFunction } from '@brine/functions';
import { Answers } from '../host/answers';
import { plainName } from '../host/word';
import { FIREWALL_CMD, firewallCmd, words } from './client';

const zone = required(plainName, 'The zone.');
const optionalZone = optional(plainName, 'The zone, if not the default one.');
const permanent = optional(flag, 'Whether it is the permanent settings, in place of those in effect.', true);

function scopeOf(args: { zone?: string | undefined; permanent: boolean }): string[] {
  return [...(args.permanent ? ['--permanent'] : []), ...(args.zone ? [`--zone=${args.zone}`] : [])];
}

function lister(name: string, summary: string, option: string): HostFunction {
  const run = (args: Parameters<typeof scopeOf>[0]): Promise<string[]> =>
    words(new Answers(), ...scopeOf(args), option);
  return option.startsWith('--get')
    ? defineQuery({ name: `firewalld.${name}`, summary, parameters: { permanent }, run })
    : defineQuery({ name: `firewalld.${name}`, summary, parameters: { zone: optionalZone, permanent }, run });
}

export const firewalldFunctions: readonly HostFunction[] = [
  lister('get_zones', 'Lists the zones.', '--get-zones'),
  lister('get_services', 'Lists the services that firewalld knows.', '--get-services'),
  lister('list_services', 'Lists the services that a zone allows.', '--list-services'),
  lister('list_ports', 'Lists the ports that a zone allows.', '--list-ports'),
  lister('get_interfaces', "Lists a zone's interfaces.", '--list-interfaces'),
  lister('get_sources', "Lists a zone's source addresses.", '--list-sources'),
  defineQuery({
    name: 'firewalld.get_rich_rules',
    summary: "Lists a zone's rich rules.",
    parameters: { zone, permanent },
    run: (args) => new Answers().lines(FIREWALL_CMD, ...scopeOf(args), '--list-rich-rules'),
  }),
  defineQuery({
    name: 'firewalld.default_zone',
    summary: 'Returns the default zone.',
    parameters: {},
    run: async () => (await words(new Answers(), '--get-default-zone')).join(),
  }),
  defineHost({
    name: 'firewalld.reload_rules',
    summary: 'Puts the permanent settings into effect.',
    parameters: {},
    run: (_, context) => firewallCmd(['--reload'], context),
  }),
  ...Object.entries({ add: 'Allows', remove: 'Stops allowing' }).flatMap(([verb, doing]) => [
    defineHost({
      name: `firewalld.${verb}_service`,
      summary: `${doing} a service in a zone.`,
      parameters: { service: required(text, 'The service.'), zone: optionalZone, permanent },
      run: (args, context) => firewallCmd([...scopeOf(args), `--${verb}-service=${args.service}`], context),
    }),
    defineHost({
      name: `firewalld.${verb}_port`,
      summary: `${doing} a port in a zone.`,
      parameters: { zone, port: required(text, 'The port, as 80/tcp.'), permanent },
      refuses: ['force_masquerade'],
      run: (args, context) => firewallCmd([...scopeOf(args), `--${verb}-port=${args.port}`], context),
    }),
  ]),
];
