import { dict, isDict, isList, isTruthy, str, type Call, type Dict, type Value } from '@brine/core';
import type { ValueType } from '@brine/functions';
import type { MineAudience } from '@brine/target';

/** A call whose value is published under a name. */
export interface MineFunction {
  readonly name: string;
  readonly call: Call;
  readonly audience: MineAudience | undefined;
}

const SETTING = 'mine_functions';

export const definitionsType: ValueType<Dict> = {
  label: 'a mapping of names to arguments, or a list of functions',
  read(written) {
    if (!isList(written)) return isDict(written) ? written : undefined;
    return new Map(written.flatMap((item): [Value, Value][] => (isDict(item) ? [...item] : [[item, []]])));
  },
};

/** `mine_functions` of the pillar and the config, as written. Of two with one name, the config's wins. */
export function configuredMine({ opts, pillar }: { opts: Dict; pillar: Dict }): {
  definitions: Dict;
  faults: string[];
} {
  const written = pillar.get(SETTING) ?? null;
  const ofPillar = isTruthy(written) ? definitionsType.read(written) : dict();
  const definitions = new Map([...(ofPillar ?? []), ...(definitionsType.read(opts.get(SETTING) ?? null) ?? [])]);
  return { definitions, faults: ofPillar ? [] : [`${SETTING} in the pillar must be ${definitionsType.label}`] };
}

/** Arguments are a mapping, or a list in which a mapping holds named ones. Among those are the mine's own three. */
export function mineFunctionOf(name: string, written: Value): MineFunction {
  const items = isList(written) ? written : [written].filter(isDict);
  const named = items.filter(isDict).flatMap((item) => [...item]);
  return withOwnArguments(
    name,
    items.filter((item) => !isDict(item)),
    new Map(named),
  );
}

export function withOwnArguments(name: string, args: readonly Value[], named: Dict): MineFunction {
  const kwargs = new Map([...named].map(([key, value]) => [str(key), value]));
  const take = (key: string): Value => {
    const value = kwargs.get(key) ?? null;
    kwargs.delete(key);
    return value;
  };
  const [fun, expression, type] = [take('mine_function'), take('allow_tgt'), take('allow_tgt_type')];
  return {
    name,
    call: { fun: str(fun ?? name), args, kwargs },
    audience: expression === null ? undefined : { expression, type },
  };
}
