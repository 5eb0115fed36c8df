import { dict, type Dict } from '@brine/core';
import { alreadyRight, defineState, required, text } from '@brine/functions';
import type { DeclaredStateFunction, Plan } from '@brine/functions';
import type { AnyContext } from '../host/context';
import { checkOperand, optionWords } from '../host/tool';
import { needs } from '../plans';
import { Order } from './order';
import { indexParameters, pipInstallParameters, pipParameters, REFUSED_BY_PIP } from './parameters';
import type { PipInstallOptions, PipOptions } from './parameters';
import { pinOf, pinsOnlyIn, Pip, type Distributions } from './pip';
import { canonical, parseRequirement, readRequirementLines, requirementsIn, type Requirement } from './requirements';

/** What pip is needed for. Salt reports the files, and the editable ones, each as one change. */
interface Due {
  readonly named: readonly Requirement[];
  readonly requirements: boolean;
  readonly editable: boolean;
}

function changesOf(pins: readonly string[], { requirements, editable }: Due): Dict {
  const changes: Dict = new Map(pins.map((pin) => [pin, 'Installed']));
  if (requirements) changes.set('requirements', true);
  if (editable) changes.set('editable', true);
  return changes;
}

/** As in Salt, question marks stand for a version that is not known. */
function predictionOf(due: Due) {
  const pins = due.named.map(
    ({ name, written, specifier }) => `${name ?? written}${/^==[^*,]+$/.test(specifier) ? specifier : '==???'}`,
  );
  const what = [...due.named.map(({ written }) => written), ...changesOf([], due).keys()].map(String).join(', ');
  return {
    comment: `pip would install ${what}`,
    changes: changesOf(pins, due),
    expected: null,
    hasUnknownEffects: true,
  };
}

export async function planPipInstall(options: PipInstallOptions, context: AnyContext): Promise<Plan> {
  const pip = new Pip(options, context);
  const order = new Order(pip, options);
  const editable = options.editable.map(parseRequirement);
  const all = { named: order.named, requirements: order.hasFiles, editable: editable.length > 0 };
  if (changesOf([], all).size + all.named.length === 0) return alreadyRight('No packages to install provided');
  const missing = [...(await pip.missing()), ...order.missingFiles()];
  if (missing.length > 0) return needs(missing, predictionOf(all));

  const before = await pip.installed();
  const due = {
    named: await order.unmet(order.named, before),
    requirements: (await order.unmet(await order.inFiles(), before)).length > 0,
    editable: (await order.unmet(editable, before)).length > 0,
  };
  const prediction = predictionOf(due);
  if (prediction.changes.size === 0) return alreadyRight('All specified packages are already installed');
  return {
    kind: 'change',
    ...prediction,
    async apply() {
      const answer = await order.install(due.named);
      const after = await pip.installed({ afresh: true });
      const isForced = answer.status === 0 && (options.force_reinstall || options.ignore_installed);
      const failed = due.named.filter((each) => each.name && !each.hasMarker && !order.find(each, after));
      const changes = realChanges(due, order, isForced ? new Map() : before, after);
      const done = changes.size > 0 ? 'All packages were successfully installed' : 'pip found nothing to change';
      return pip.outcomeOf(
        answer,
        changes,
        failed.map(({ written }) => written),
        done,
      );
    },
  };
}

function realChanges(due: Due, order: Order, before: Distributions, after: Distributions): Dict {
  const fresh = pinsOnlyIn(after, before);
  if (fresh.length === 0) return dict();
  const pins = due.named.flatMap((requirement) => {
    if (requirement.name === undefined) return fresh;
    const found = order.find(requirement, after);
    return found && fresh.includes(pinOf(found)) ? [`${requirement.name}==${found.version}`] : [];
  });
  return changesOf(pins, due);
}

export async function planPipRemoval(
  options: PipOptions & { pkgs: readonly string[]; requirements: readonly string[] },
  context: AnyContext,
): Promise<Plan> {
  const pip = new Pip(options, context);
  const right = alreadyRight('Package is not installed.');
  if ((await pip.missing()).length > 0) return right;
  const lines = await Promise.all(options.requirements.map((address) => readRequirementLines(address, context)));
  const asked = [...options.pkgs.map(checkOperand).map(parseRequirement), ...requirementsIn(lines.flat())];
  const among = (installed: Distributions): string[] =>
    asked.flatMap(({ name }) => (name !== undefined && installed.has(canonical(name)) ? [name] : []));
  const due = among(await pip.installed());
  if (due.length === 0) return right;
  const removed = (names: string[]): Dict => new Map(names.map((name) => [name, 'Removed']));
  return {
    kind: 'change',
    comment: `pip would remove ${due.join(', ')}`,
    changes: removed(due),
    async apply() {
      const { log, proxy, timeout, extra_args } = options;
      const answer = await pip.run(['uninstall', '-y', ...optionWords({ log, proxy, timeout }), ...extra_args, ...due]);
      const left = among(await pip.installed({ afresh: true }));
      const changes = removed(due.filter((name) => !left.includes(name)));
      return pip.outcomeOf(answer, changes, left, 'Package was successfully removed.');
    },
  };
}

export const pipStates: readonly DeclaredStateFunction[] = [
  defineState({
    name: 'pip.installed',
    summary: 'Keeps Python packages installed with pip.',
    parameters: {
      name: required(text, 'A requirement, such as "django >= 4.2". With pkgs, requirements or editable, a label.'),
      ...pipInstallParameters,
    },
    refuses: REFUSED_BY_PIP,
    plan(args, context) {
      const isLabel = [...args.requirements, ...args.editable].some(Boolean);
      return planPipInstall({ ...args, pkgs: args.pkgs ?? (isLabel ? [] : [args.name]) }, context);
    },
  }),
  defineState({
    name: 'pip.removed',
    summary: 'Keeps a Python package from being installed.',
    parameters: { name: required(text, 'The package.'), requirements: indexParameters.requirements, ...pipParameters },
    refuses: ['use_vt'],
    plan: (args, context) => planPipRemoval({ ...args, pkgs: [args.name] }, context),
  }),
];
