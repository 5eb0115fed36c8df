import { dict, isGlob, matchesGlob, overrideOf, type Dict } from '@brine/core';
import {
  describeDeclaration,
  plainDefault,
  rest,
  text,
  type Documented,
  type Parameter,
  type Registry,
} from '@brine/functions';
import { defineMinionQuery, type Toolbox } from '../context';

const parameters = { names: rest(text, 'Functions, modules or globs. The default is all.') };

function matching(registry: Registry<Documented>, patterns: readonly string[]): string[] {
  const fits = (name: string, pattern: string): boolean =>
    isGlob(pattern)
      ? matchesGlob(pattern, name)
      : name === pattern || name.startsWith(`${pattern.replace(/\.$/, '')}.`);
  return registry
    .names()
    .filter((name) => !name.startsWith(overrideOf('')))
    .filter((name) => patterns.length === 0 || patterns.some((pattern) => fits(name, pattern)))
    .sort();
}

/** A signature as Python describes one. */
function argumentSpec({ parameters }: Documented): Dict {
  const plain = Object.entries(parameters).filter(([, { gathers }]) => !gathers);
  const defaults = plain.flatMap(([, parameter]) => (parameter.fallback ? [plainDefault(parameter) ?? null] : []));
  const gathers = (what: Parameter<unknown>['gathers']) =>
    Object.values(parameters).some((each) => each.gathers === what) || null;
  return dict({
    args: plain.length > 0 ? plain.map(([name]) => name) : null,
    defaults: defaults.length > 0 ? defaults : null,
    varargs: gathers('positional'),
    kwargs: gathers('named'),
  });
}

function functionsAbout(kind: 'execution' | 'state', registryOf: (toolbox: Toolbox) => Registry<Documented>) {
  const infix = kind === 'state' ? 'state_' : '';
  return [
    defineMinionQuery({
      name: `sys.${infix}doc`,
      summary: `The documentation of ${kind} functions.`,
      parameters,
      run({ names }, { toolbox }): Dict {
        const registry = registryOf(toolbox);
        return new Map(matching(registry, names).map((name) => [name, describeDeclaration(registry.get(name))]));
      },
    }),
    defineMinionQuery({
      name: `sys.${infix}argspec`,
      summary: `The arguments and defaults of ${kind} functions.`,
      parameters,
      run({ names }, { toolbox }): Dict {
        const registry = registryOf(toolbox);
        return new Map(matching(registry, names).map((name) => [name, argumentSpec(registry.get(name))]));
      },
    }),
    defineMinionQuery({
      name: `sys.list_${infix}functions`,
      summary: `The names of the ${kind} functions.`,
      parameters,
      run: ({ names }, { toolbox }) => matching(registryOf(toolbox), names),
    }),
    defineMinionQuery({
      name: `sys.list_${infix}modules`,
      summary: `The names of the ${kind} modules.`,
      parameters,
      run: ({ names }, { toolbox }) => [
        ...new Set(matching(registryOf(toolbox), names).map((name) => name.replace(/\..*/, ''))),
      ],
    }),
  ];
}

export const sysFunctions = [
  ...functionsAbout('execution', (toolbox) => toolbox.functions),
  ...functionsAbout('state', (toolbox) => toolbox.states),
];
