import { withFleet } from './fleets';
import { allSucceeded, occurrences, ratioRow, type Row, type Timed } from './measure';
import { REQUISITES_TREE, SITES_TREE, STATES_A_SITE } from './trees';

const TENFOLD = { atMost: 12 };

/** Masterless, so that every run starts with nothing cached. */
export function growth(): Promise<Row[]> {
  return withFleet({ files: { ...SITES_TREE, ...REQUISITES_TREE } }, async (fleet) => {
    const call = (...args: string[]) => fleet.saltCall('local', '--out=json', ...args);
    const compile = (states: number): Timed => ({
      run: () => call('state.show_low_sls', 'sites', `pillar={sites: ${states / STATES_A_SITE}}`),
      isRight: (stdout) => occurrences(stdout, '"__id__"') === states,
    });
    const run = (states: number): Timed => ({
      run: () => call('state.apply', 'second', `pillar={states: ${states}}`),
      isRight: allSucceeded(states),
    });
    return [
      await ratioRow('Compiling 10,000 states, over 1,000', 5, [compile(10_000), compile(1000)], TENFOLD),
      await ratioRow(
        'Running 10,000 states with sls: and glob requisites, over 1,000',
        5,
        [run(10_000), run(1000)],
        TENFOLD,
      ),
    ];
  });
}
