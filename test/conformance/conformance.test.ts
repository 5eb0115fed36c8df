import { builtCommands } from '../support/programs';
import { CASES_DIR, readCases } from './case-file';
import { Lanes } from './lanes';
import { observe, WAYS } from './observe';
import { faultOf, reasonToSkip } from './verdict';

// A test's time includes its wait for a lane.
const TIME_LIMIT_MS = 300_000;
const SAMPLE_OF_EACH_FOLDER = 2;

const cases = readCases(CASES_DIR);
const lanes = new Lanes(2);

/** The first cases of each folder. */
function sample() {
  const folderOf = ({ name }) => name.split('/')[0];
  return [...new Set(cases.map(folderOf))].flatMap((folder) =>
    cases.filter((subject) => folderOf(subject) === folder).slice(0, SAMPLE_OF_EACH_FOLDER),
  );
}

let umask;
beforeAll(() => {
  umask = process.umask(0o022);
});
afterAll(() => void process.umask(umask));

describe.each(WAYS)('%s', (way) => {
  for (const subject of way === 'masterless' || process.env.CI === 'true' ? cases : sample()) {
    const skip = reasonToSkip(subject);
    const check = async () => {
      const fault = faultOf(subject, await lanes.run(() => observe(subject, { way, commands: builtCommands })));
      if (fault !== undefined) throw new Error(fault);
    };
    if (skip) test.skip(`${subject.name} (${skip})`, check);
    else test.concurrent(subject.name, check, TIME_LIMIT_MS);
  }
});

// Jest's summary counts skipped tests, but shows their names only with --verbose.
const skipped = cases.filter(reasonToSkip).map((subject) => `Skipped ${subject.name}: ${reasonToSkip(subject)}\n`);
afterAll(() => void process.stderr.write(skipped.join('')));
