import { BrineError, dict } from '@brine/core';
import { alreadyRight, defineHost, defineQuery, defineState, required } from '@brine/functions';
import type { DeclaredStateFunction, HostContext, HostFunction, Plan, Resource } from '@brine/functions';
import { applyNow } from './file/edit';
import { act, missingPrograms } from './host/act';
import { entryAt, fileAt } from './host/paths';
import { readSystemFile } from './host/query';
import { plainName } from './host/word';
import { onceThere } from './plans';
import { step } from './steps';

/** The three things that Debian's Apache switches by links, as a2enmod(8), a2ensite(8) and a2enconf(8) name them. */
const KINDS = [
  { noun: 'module', short: 'mod', folder: '/etc/apache2/mods', ending: '.load' },
  { noun: 'site', short: 'site', folder: '/etc/apache2/sites', ending: '.conf' },
  { noun: 'conf', short: 'conf', folder: '/etc/apache2/conf', ending: '.conf' },
] as const;

type Kind = (typeof KINDS)[number];

function pathOf({ folder, ending }: Kind, name: string, place: 'available' | 'enabled'): string {
  return `${folder}-${place}/${name.endsWith(ending) ? name : name + ending}`;
}

function isEnabled(kind: Kind, name: string): boolean {
  const isLinked = (other: string): boolean => fileAt(pathOf(kind, other, 'enabled')) !== undefined;
  // With a threaded MPM, a2enmod answers a request for cgi with cgid.
  return isLinked(name) || (kind.short === 'mod' && name === 'cgi' && isLinked('cgid') && !isLinked('mpm_prefork'));
}

function planEnabled(kind: Kind, name: string, context: HostContext): Plan {
  if (isEnabled(kind, name)) return alreadyRight(`${name} already enabled.`);
  const program = `a2en${kind.short}`;
  const source = pathOf(kind, name, 'available');
  const missing: Resource[] = fileAt(source) ? [] : [{ kind: 'file', name: source }];
  const prediction = {
    comment: `Apache ${kind.noun} ${name} would be enabled`,
    changes: dict({ old: null, new: name }),
    // Whether what it conflicts with, or depends on, is enabled by then is up to the states before it.
    expected: /^# (Conflicts|Depends):/m.test(readSystemFile(source) ?? '') ? null : true,
    creates: [{ kind: 'file', name: pathOf(kind, name, 'enabled') } as const],
  };
  const plan = step(prediction, `Apache ${kind.noun} ${name} enabled`, async () => {
    await act(program, ['--quiet', '--', name], context);
    if (!isEnabled(kind, name)) throw new BrineError(`${program} did not enable ${name}`);
  });
  return onceThere([...missingPrograms(program), ...missing], plan);
}

function planDisabled(kind: Kind, name: string, context: HostContext): Plan {
  // A link that leads nowhere counts, since Apache does not start with one.
  const link = pathOf(kind, name, 'enabled');
  if (!entryAt(link)) return alreadyRight(`${name} already disabled.`);
  const program = `a2dis${kind.short}`;
  const prediction = {
    comment: `Apache ${kind.noun} ${name} would be disabled`,
    changes: dict({ old: name, new: null }),
    // a2dismod keeps a module that it deems essential, or that another depends on.
    expected: kind.short === 'mod' ? null : true,
  };
  const plan = step(prediction, `Apache ${kind.noun} ${name} disabled`, async () => {
    await act(program, ['--quiet', '--', name], context);
    if (entryAt(link)) throw new BrineError(`${program} did not remove ${link}`);
  });
  return onceThere(missingPrograms(program), plan);
}

const SWITCHES = KINDS.flatMap((kind) => [
  { kind, outcome: 'enabled', verb: 'Enables', program: `a2en${kind.short}`, plan: planEnabled },
  { kind, outcome: 'disabled', verb: 'Disables', program: `a2dis${kind.short}`, plan: planDisabled },
]);

const nameOf = ({ noun }: Kind) => required(plainName, `The ${noun}.`);

export const apacheStates: readonly DeclaredStateFunction[] = SWITCHES.map(({ kind, outcome, verb, plan }) =>
  defineState({
    name: `apache_${kind.noun}.${outcome}`,
    summary: `${verb} a ${kind.noun} of Debian's Apache.`,
    parameters: { name: nameOf(kind) },
    plan: ({ name }, context) => plan(kind, name, context),
  }),
);

export const apacheFunctions: readonly HostFunction[] = [
  ...SWITCHES.map(({ kind, outcome, verb, program, plan }) =>
    defineHost({
      name: `apache.${program}`,
      summary: `${verb} a ${kind.noun} of Debian's Apache.`,
      parameters: { [kind.short]: nameOf(kind) },
      async run({ [kind.short]: name = '' }, context) {
        await applyNow(plan(kind, name, context), context);
        const label = kind.short.replace(/./, (first) => first.toUpperCase());
        return dict({
          Name: `Apache2 ${verb.slice(0, -1)} ${label}`,
          [label]: name,
          Status: `${label} ${name} ${outcome}`,
        });
      },
    }),
  ),
  ...KINDS.map((kind) =>
    defineQuery({
      name: `apache.check_${kind.short}_enabled`,
      summary: `Returns whether a ${kind.noun} of Debian's Apache is enabled.`,
      parameters: { [kind.short]: nameOf(kind) },
      run: ({ [kind.short]: name = '' }) => isEnabled(kind, name),
    }),
  ),
];
