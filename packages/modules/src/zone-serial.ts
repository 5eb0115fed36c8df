import { isTruthy, str } from '@brine/core';
import { defineHost, flag, optional, text, type HostFunction } from '@brine/functions';
import { strftime } from '@brine/render';
import { saveGrains } from './grains/saved';

export const zoneSerialFunctions: readonly HostFunction[] = [
  defineHost({
    name: 'dnsutil.serial',
    summary: "Returns a DNS zone's serial number, which is kept in a grain. Until one is saved it is today's first.",
    parameters: {
      zone: optional(text, 'The name of the zone.', ''),
      update: optional(flag, 'Whether to raise the number and save it.', false),
    },
    run({ zone, update }, context) {
      const grain = zone === '' ? 'dnsserial' : `dnsserial_${zone}`;
      const saved = context.grains.get(grain) ?? null;
      const firstToday = strftime(new Date(), '%Y%m%d01');
      if (!update) return isTruthy(saved) ? saved : firstToday;
      const following = Number(str(saved)) + 1;
      const serial = following > Number(firstToday) ? String(following) : firstToday;
      saveGrains(new Map([[grain, serial]]), false, context);
      return serial;
    },
  }),
];
