import { runProgram } from '../support/programs';
import { MINION, withFleet } from './fleets';
import { anonymousMegabytes, ratioRow, type Row, type Timed } from './measure';
import type { Fleet } from '../support/fleet';

export function ping(fleet: Fleet): Timed {
  return { run: () => fleet.salt(MINION, 'test.ping'), isRight: (stdout) => stdout === `${MINION}:\n    True\n` };
}

export function startUp(): Promise<Row[]> {
  return withFleet({}, async (fleet) => {
    const bareNode = {
      run: () => runProgram(process.execPath, ['-e', '0']),
      isRight: (stdout: string) => stdout === '',
    };
    const latency = await ratioRow('salt ID test.ping, over node -e 0', 41, [ping(fleet), bareNode], { atMost: 2.2 });
    const value = anonymousMegabytes(fleet.daemon(MINION).pid);
    return [
      latency,
      {
        work: 'Idle minion after those pings, anonymous memory',
        figures: '',
        value,
        unit: 'MB',
        bound: { atMost: 22 },
      },
    ];
  });
}
