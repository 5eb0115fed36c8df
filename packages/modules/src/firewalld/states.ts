import { dict, type Value } from '@brine/core';
import { defineState, flag, oneOrMore, optional, required } from '@brine/functions';
import type { Arguments, DeclaredStateFunction, HostContext, Plan, PlanContext } from '@brine/functions';
import { attempt, describeFailure } from '../host/act';
import { Answers } from '../host/answers';
import { plainName, shaped } from '../host/word';
import { inSteps, step } from '../steps';
import { FIREWALL_CMD, firewallCmd, parseListing, permanentZones, unlessRunning, words, type Settings } from './client';
import { differenceOf, forwardOf, showForward, spellingOf, type Difference, type List } from './lists';

const items = (description: string, type = shaped('one word', /^\S+$/)) => optional(oneOrMore(type), description, []);
const pruning = (what: string) => optional(flag, `Whether other ${what} are removed.`, false);
const ports = items('Ports, as 80/tcp or 6000-6010/udp.', shaped('a port such as 80/tcp', /^[\w-]+\/\w+$/));

const zoneParameters = {
  name: required(plainName, 'The zone.'),
  default: optional(flag, 'Whether it is made the default zone.', false),
  masquerade: optional(flag, 'Whether it masquerades. By default that is left alone.'),
  block_icmp: items('The types of ICMP to block.'),
  prune_block_icmp: pruning('blocks'),
  ports,
  prune_ports: pruning('ports'),
  port_fwd: items(
    'Ports to forward, as 80:8080:tcp or 80:8080:tcp:10.0.0.1.',
    shaped('as 80:8080:tcp', /^[\w-]+:[\w-]*:\w+(:\S*)?$/),
  ),
  prune_port_fwd: pruning('forwarded ports'),
  services: items('The services to allow.'),
  prune_services: pruning('services'),
  interfaces: items('The interfaces that belong to it.'),
  prune_interfaces: pruning('interfaces'),
  sources: items('The source addresses that belong to it.'),
  prune_sources: pruning('sources'),
  rich_rules: items('Rules in the language of firewalld.richlanguage(5).', shaped('a rich rule', /^\s*rule\s/)),
  prune_rich_rules: pruning('rich rules'),
};

const PORTS: List = { key: 'ports', heading: 'ports', option: 'port' };
const PROTOCOLS: List = { key: 'protocols', heading: 'protocols', option: 'protocol' };

const ZONE_LISTS = [
  ['block_icmp', { key: 'icmp_types', heading: 'icmp-blocks', option: 'icmp-block' }],
  ['ports', PORTS],
  ['port_fwd', { key: 'port_fwd', heading: 'forward-ports', option: 'forward-port', show: showForward }],
  ['services', { key: 'services', heading: 'services', option: 'service' }],
  ['interfaces', { key: 'interfaces', heading: 'interfaces', option: 'interface' }],
  ['sources', { key: 'sources', heading: 'sources', option: 'source' }],
  ['rich_rules', { key: 'rich_rules', heading: 'rich rules', option: 'rich-rule' }],
] as const;

const change = (key: string, old: Value, now: Value): Difference['changes'] => [[key, dict({ old, new: now })]];

function pendingFor(name: string) {
  // Only firewalld can say whether it knows a service, or can parse a rule.
  return { comment: `'${name}' would be configured`, changes: dict({ [name]: null }), expected: null };
}

/** One step for each difference, so that a failure reports what was done before it. */
function planDifferences(
  name: string,
  scope: readonly string[],
  differences: readonly Difference[],
  context: HostContext,
): Plan[] {
  return differences
    .filter(({ options }) => options.length > 0)
    .map(({ options, changes }) =>
      step({ ...pendingFor(name), changes: new Map(changes) }, `'${name}' was configured`, async () => {
        for (const option of options) await firewallCmd([...scope, option], context);
      }),
    );
}

/** The permanent settings take effect at a reload. It follows a failure too, since the next run may find no difference. */
function thenReload(name: string, steps: readonly Plan[], context: HostContext): Plan {
  const plan = inSteps(steps, `'${name}' is already in the desired state`);
  if (plan.kind !== 'change') return plan;
  return {
    ...plan,
    async apply(functions) {
      const outcome = await plan.apply(functions);
      const reload = outcome.changes.size > 0 ? await attempt(FIREWALL_CMD, ['--reload'], context) : undefined;
      return reload?.status ? { ...outcome, result: false, comment: describeFailure(FIREWALL_CMD, reload) } : outcome;
    },
  };
}

function masqueradeDifference(wanted: boolean | undefined, settings: Settings): Difference[] {
  const isOn = settings.get('masquerade')?.[0] === 'yes';
  if (wanted === undefined || wanted === isOn) return [];
  const report = `Masquerading successfully ${wanted ? 'set' : 'disabled'}.`;
  return [
    { options: [wanted ? '--add-masquerade' : '--remove-masquerade'], changes: change('masquerade', isOn, report) },
  ];
}

async function planZone(args: Arguments<typeof zoneParameters>, context: PlanContext): Promise<Plan> {
  const { name } = args;
  const answers = context.observations.of(Answers);
  const absence = await unlessRunning(pendingFor(name), answers);
  if (absence) return absence;

  const zones = await permanentZones(answers);
  const settings: Settings = zones.get(name) ?? new Map();
  const rules = args.rich_rules.map((rule) => spellingOf(rule, name, settings.get('rich rules') ?? [], answers));
  const wanted = { ...args, port_fwd: args.port_fwd.map(forwardOf), rich_rules: await Promise.all(rules) };
  const lists = ZONE_LISTS.map(([argument, list]) =>
    differenceOf(list, settings.get(list.heading) ?? [], wanted[argument], args[`prune_${argument}`]),
  );
  const creation = zones.has(name)
    ? []
    : [{ options: [`--new-zone=${name}`], changes: change(name, [...zones.keys()], name) }];
  const permanent = [
    ...planDifferences(name, ['--permanent'], creation, context),
    ...planDifferences(
      name,
      ['--permanent', `--zone=${name}`],
      [...lists, ...masqueradeDifference(args.masquerade, settings)],
      context,
    ),
  ];
  // A zone becomes the default only once it lets through what it should.
  const [present = ''] = await words(answers, '--get-default-zone');
  const promotion =
    args.default && present !== name
      ? [{ options: [`--set-default-zone=${name}`], changes: change('default', present, name) }]
      : [];
  const settling = thenReload(name, permanent, context);
  return inSteps([settling, ...planDifferences(name, [], promotion, context)], settling.comment);
}

export const firewalldStates: readonly DeclaredStateFunction[] = [
  defineState({
    name: 'firewalld.present',
    summary: 'Keeps a zone of firewalld, with what it allows.',
    parameters: zoneParameters,
    plan: planZone,
  }),
  defineState({
    name: 'firewalld.service',
    summary: 'Defines a service of firewalld, with exactly these ports and protocols.',
    parameters: { name: required(plainName, 'The service.'), ports, protocols: items('Protocols, as igmp.') },
    async plan({ name, ports, protocols }, context) {
      const answers = context.observations.of(Answers);
      const absence = await unlessRunning(pendingFor(name), answers);
      if (absence) return absence;
      const exists = (await words(answers, '--permanent', '--get-services')).includes(name);
      const listing = exists ? await answers.lines(FIREWALL_CMD, '--permanent', `--info-service=${name}`) : [];
      const settings = parseListing(listing).get(name);
      const exactly = (list: List, wanted: string[]): Difference =>
        differenceOf(list, settings?.get(list.heading) ?? [], wanted, true);
      const creation = exists ? [] : [{ options: [`--new-service=${name}`], changes: change(name, null, name) }];
      const steps = [
        ...planDifferences(name, ['--permanent'], creation, context),
        ...planDifferences(
          name,
          ['--permanent', `--service=${name}`],
          [exactly(PORTS, ports), exactly(PROTOCOLS, protocols)],
          context,
        ),
      ];
      return thenReload(name, steps, context);
    },
  }),
];
