import { DistantFleet } from '../support/distant-fleet';

test('round trips grow with neither the states nor the files of a run that changes nothing, and little in a first run', () =>
  DistantFleet.during(async (distant) => {
    const [small, large] = [distant.writeTree(1), distant.writeTree(60)];
    // With no latency, a reply could slip in among requests that are sent together.
    distant.link.latencyMs = 100;
    await distant.roundTripsOf(small.apply);
    expect(await distant.roundTripsOf(large.apply)).toBeLessThan(30);

    // To take the job, and for the catalog, the manifest and the return.
    expect([await distant.roundTripsOf(small.apply), await distant.roundTripsOf(large.apply)]).toEqual([4, 4]);
  }));
