import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Command } from 'commander';
import { builtCommands } from '../support/programs';
import { CASES_DIR, readCases, writeExpected, type Case } from './case-file';
import { Lanes } from './lanes';
import { observe, type RunOptions } from './observe';
import { formatOutcome } from './outcome';
import { faultOf, reasonToSkip } from './verdict';

interface Flags {
  readonly bin: string;
  readonly viaMaster?: boolean;
  readonly record?: boolean;
  readonly keep?: boolean;
}

interface Plan extends RunOptions {
  readonly record: boolean;
}

const RESULTS = ['passed', 'failed', 'skipped', 'recorded'] as const;

async function runCase(subject: Case, plan: Plan): Promise<(typeof RESULTS)[number]> {
  const isKept = plan.record && subject.isBySpecification;
  const skip = isKept ? 'expected by specification' : reasonToSkip(subject);
  if (skip !== undefined) {
    console.log(`SKIP ${subject.name}: ${skip}`);
    return 'skipped';
  }
  const observation = await observe(subject, plan);
  if (plan.keep) console.log(`KEPT ${subject.name} in ${observation.folder}\n${observation.transcript}`);
  if (plan.record && typeof observation.outcome !== 'string') {
    writeExpected(subject, formatOutcome(observation.outcome));
    return 'recorded';
  }
  const fault = faultOf(subject, observation);
  if (fault === undefined) return 'passed';
  console.log(`FAIL ${subject.name}\n${fault}`);
  return 'failed';
}

function casesNamed(name: string): Case[] {
  const path = [name, join(CASES_DIR, name), join(CASES_DIR, `${name}.txt`)].find((each) => existsSync(each));
  const cases = path === undefined ? [] : readCases(path);
  if (cases.length === 0) throw new Error(`there is no case at ${name}`);
  return cases;
}

async function runCases(names: string[], { bin, viaMaster, record = false, keep }: Flags): Promise<void> {
  const commands = resolve(bin);
  if (!existsSync(join(commands, 'salt-call'))) throw new Error(`${commands} holds no salt-call: run npm run build`);
  if (record && (names.length === 0 || commands === builtCommands)) {
    throw new Error("--record needs the cases to record, and --bin with the folder of Salt's commands");
  }
  const cases = (names.length > 0 ? names : [CASES_DIR]).flatMap(casesNamed);
  const plan: Plan = { way: viaMaster ? 'via-master' : 'masterless', commands, keep, record };
  const lanes = new Lanes(2);
  process.umask(0o022);
  const results = await Promise.all(cases.map((subject) => lanes.run(() => runCase(subject, plan))));
  const counts = RESULTS.map((kind) => `${results.filter((result) => result === kind).length} ${kind}`);
  console.log(counts.filter((count) => !count.startsWith('0 ')).join(', '));
  if (results.includes('failed')) process.exitCode = 1;
}

new Command('conformance')
  .argument('[case...]', 'files, folders, or names such as file/managed-owner; all by default')
  .option('--bin <dir>', 'the folder of the commands', builtCommands)
  .option('--via-master', 'run through a master and a minion, not salt-call --local')
  .option('--record', 'write what happens into each case as its expected result')
  .option('--keep', "keep each case's folder, and print its raw output")
  .action(runCases)
  .parseAsync()
  .catch((error: unknown) => {
    console.error(String(error));
    process.exitCode = 2;
  });
