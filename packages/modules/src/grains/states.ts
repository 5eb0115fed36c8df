import { dict, equals, isDict, isList, str, traverse, type Dict, type Value } from '@brine/core';
import { alreadyRight, anything, cannot, defineState, flag, optional, required, text } from '@brine/functions';
import type { ChangePlan, DeclaredStateFunction, Plan, PlanContext, Resource } from '@brine/functions';
import { needs } from '../plans';
import { saveGrains } from './saved';
import { checkReplaceable, grainWith, type Setting } from './setting';

const name = required(text, 'The name of the grain, or a path such as a:b.');
const delimiter = optional(text, 'What separates the levels of that path.', ':');
const force = optional(flag, 'Whether a list or mapping may replace a value, or be replaced.', false);
const values = required(anything, 'The value, or a list of values.');

type Address = Omit<Setting, 'key'> & { readonly name: string };

const settingOf = (address: Address): Setting => ({ ...address, key: address.name });
const lookUp = (address: Address, { grains }: PlanContext) => traverse(grains, address.name, address.delimiter);
const listOf = (value: Value): Value[] => (isList(value) ? value : [value]);
const holds = (list: readonly Value[], value: Value): boolean => list.some((item) => equals(item, value));
const lacking = (list: readonly Value[], value: Value): Value[] =>
  holds(list, value) ? [] : listOf(value).filter((item) => !holds(list, item));
const notAList = (address: Address): Plan => cannot(`Grain ${address.name} is not a valid list`);

function resourceAt(address: Address): Resource {
  return { kind: 'grain', name: address.name.replaceAll(address.delimiter, ':') };
}

/** Every grain that is there once `value` is at `path`. */
function resourcesIn(path: string, value: Value): Resource[] {
  const inner = isDict(value) ? [...value].flatMap(([key, item]) => resourcesIn(`${path}:${str(key)}`, item)) : [];
  return [{ kind: 'grain', name: path }, ...inner];
}

/** `report` is given the whole grain as it will be. */
function planToSave(value: Value, address: Address, context: PlanContext, report: (grain: Dict) => Dict): ChangePlan {
  const grainNow = (): Dict => grainWith(value, settingOf(address), context.grains);
  const grain = grainNow();
  const changes = report(grain);
  const removes = value === null && address.destructive === true;
  const fate = removes ? 'deleted' : `set to ${str(value)}`;
  return {
    kind: 'change',
    comment: `Grain ${address.name} would be ${fate}`,
    changes,
    creates: removes ? [] : [...grain].flatMap(([top, whole]) => resourcesIn(str(top), whole)),
    apply() {
      // A parallel state may have set another part of the same grain since.
      saveGrains(grainNow(), removes, context);
      return { result: true, comment: `Grain ${address.name} was ${fate}`, changes };
    },
  };
}

export const grainsStates: readonly DeclaredStateFunction[] = [
  defineState({
    name: 'grains.present',
    summary: "Keeps a grain at a value, in the minion's grains file.",
    parameters: { name, value: required(anything, 'The value.'), delimiter, force },
    plan(args, context) {
      const present = lookUp(args, context);
      if (present !== undefined && equals(present, args.value)) return alreadyRight('Grain is already set');
      checkReplaceable(args.value, settingOf(args), context.grains);
      return planToSave(args.value, args, context, (grain) => grain);
    },
  }),
  defineState({
    name: 'grains.absent',
    summary: 'Sets a grain to None, or removes it.',
    parameters: { name, destructive: optional(flag, 'Whether the key goes too.', false), delimiter, force },
    plan(args, context) {
      const present = lookUp(args, context);
      if (present === undefined) return alreadyRight(`Grain ${args.name} does not exist`);
      if (present === null && !args.destructive) return alreadyRight('Grain is already set');
      checkReplaceable(null, settingOf(args), context.grains);
      const path = resourceAt(args).name;
      return planToSave(null, args, context, () =>
        dict(args.destructive ? { deleted: path } : { grain: path, value: null }),
      );
    },
  }),
  defineState({
    name: 'grains.exists',
    summary: 'Fails unless a grain is set.',
    parameters: { name, delimiter },
    plan: (args, context) =>
      lookUp(args, context) === undefined ? cannot('Grain does not exist') : alreadyRight('Grain exists'),
  }),
  defineState({
    name: 'grains.append',
    summary: 'Keeps a value in a list grain, which must exist.',
    parameters: {
      name,
      value: values,
      convert: optional(flag, 'Whether a grain that is no list becomes one.', false),
      delimiter,
    },
    plan(args, context) {
      const present = lookUp(args, context);
      const changes = dict({ added: args.value });
      if (present === undefined)
        return needs([resourceAt(args)], {
          comment: `${str(args.value)} would be added to grain ${args.name}`,
          changes,
        });
      if (!isList(present) && !args.convert) return notAList(args);
      const list = present === null ? [] : listOf(present);
      const added = lacking(list, args.value);
      if (added.length === 0 && isList(present))
        return alreadyRight(`Value ${str(args.value)} is already in the list for grain ${args.name}`);
      return planToSave([...list, ...added], args, context, () => changes);
    },
  }),
  defineState({
    name: 'grains.list_present',
    summary: 'Keeps values in a list grain, which is made if need be.',
    parameters: { name, value: values, delimiter },
    plan(args, context) {
      const list = lookUp(args, context) ?? [];
      if (!isList(list)) return notAList(args);
      const added = lacking(list, args.value);
      if (added.length === 0) return alreadyRight(`Value ${str(args.value)} is already in grain ${args.name}`);
      return planToSave([...list, ...added], args, context, (grain) => dict({ new: grain }));
    },
  }),
  defineState({
    name: 'grains.list_absent',
    summary: 'Keeps values out of a list grain.',
    parameters: { name, value: values, delimiter },
    plan(args, context) {
      const list = lookUp(args, context) ?? [];
      if (!isList(list)) return notAList(args);
      const deleted = listOf(args.value).filter((item) => holds(list, item));
      if (deleted.length === 0) return alreadyRight(`Value ${str(args.value)} is absent from grain ${args.name}`);
      const kept = list.filter((item) => !holds(deleted, item));
      return planToSave(kept, args, context, () => dict({ deleted }));
    },
  }),
];
