import { decode, encode } from '@brine/core';
import { compileTarget, parseTarget, targetSchema } from '@brine/target';
import recorded from './targeting.json';

const overTheWire = (data) => decode(encode(data));
const nodegroups = overTheWire(recorded.nodegroups);
const minions = Object.entries(recorded.minions).map(([id, { grains, pillar }]) => ({
  id,
  grains: overTheWire(grains),
  pillar: overTheWire(pillar),
}));

test.each(recorded.cases)(
  'the $type target $target selects the minions that Salt does',
  ({ type, target, matches }) => {
    const sent = targetSchema.parse(overTheWire(parseTarget(target, { type, nodegroups })));
    const selected = minions.filter(compileTarget(sent)).map(({ id }) => id);
    expect(selected.sort()).toEqual(matches);
  },
);
