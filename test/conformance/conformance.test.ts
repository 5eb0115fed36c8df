import { builtCommands } from '../support/programs';
import { CASES_DIR, readCases } from './case-file';
import { Lanes } from './lanes';
import { isListed, readNotYet } from './not-yet';
import { observe, WAYS } from './observe';
import { judge, reasonToSkip } from './verdict';

// A test's time includes its wait for a lane.
const TIME_LIMIT_MS = 300_000;
const SAMPLE_OF_EACH_FOLDER = 2;

const cases = readCases(CASES_DIR);
const notYet = readNotYet();
const lanes = new Lanes(2);

/** The first cases of each folder, preferring those that pass. */
function sample() {
  const folderOf = ({ name }) => name.split('/')[0];
  const ranked = cases.toSorted((a, b) => Number(notYet.has(a.name)) - Number(notYet.has(b.name)));
  return [...new Set(cases.map(folderOf))].flatMap((folder) =>
    ranked.filter((subject) => folderOf(subject) === folder).slice(0, SAMPLE_OF_EACH_FOLDER),
  );
}

let umask;
beforeAll(() => {
  umask = process.umask(0o022);
});
afterAll(() => void process.umask(umask));

test('every line of not-yet.txt names a case', () => {
  const lines = new Set(cases.flatMap(({ name }) => [name, ...WAYS.map((way) => `${name} ${way}`)]));
  expect([...notYet].filter((line) => !lines.has(line))).toEqual([]);
});

describe.each(WAYS)('%s', (way) => {
  for (const subject of way === 'masterless' || process.env.CI === 'true' ? cases : sample()) {
    const skip = reasonToSkip(subject);
    const listed = isListed(notYet, subject, way);
    const check = async () => {
      const verdict = judge(subject, await lanes.run(() => observe(subject, { way, commands: builtCommands })), listed);
      if (verdict.kind === 'failed') throw new Error(verdict.reason);
    };
    if (skip) test.skip(`${subject.name} (${skip})`, check);
    else test.concurrent(listed ? `${subject.name} still fails` : subject.name, check, TIME_LIMIT_MS);
  }
});

// Jest's summary counts skipped tests, but shows their names only with --verbose.
const skipped = cases.filter(reasonToSkip).map((subject) => `Skipped ${subject.name}: ${reasonToSkip(subject)}\n`);
afterAll(() => void process.stderr.write(skipped.join('')));
