import { DistantFleet } from '../support/distant-fleet';
import { allSucceeded, medianTimes, type Row } from './measure';

const LATENCY_MS = 100;
const SIZES = [5, 500];

/** The same trees through a proxy that adds no latency, and then some. */
export function distance(): Promise<Row[]> {
  return DistantFleet.during(async (distant) => {
    const rows: Row[] = [];
    for (const size of SIZES) {
      const { states, apply } = distant.writeTree(size);
      const at = (latencyMs: number) => ({
        prepare: () => void (distant.link.latencyMs = latencyMs),
        run: apply,
        isRight: allSucceeded(states),
      });
      const tree = `${states.toLocaleString('en')} states, ${(3 * size).toLocaleString('en')} files`;
      distant.link.latencyMs = LATENCY_MS;
      const first = await distant.roundTripsOf(apply);
      const again = await distant.roundTripsOf(apply);
      const [far = NaN, near = NaN] = await medianTimes(5, at(LATENCY_MS), at(0));
      rows.push(
        { work: `${tree}: a first run`, figures: '', value: first, unit: 'trips' },
        {
          work: `${tree}: no change, ${LATENCY_MS} ms away / near`,
          figures: `${far.toFixed(0)} ms / ${near.toFixed(0)} ms`,
          value: again,
          unit: 'trips',
          bound: { atMost: 4 },
        },
      );
    }
    return rows;
  });
}
