import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { BRINE_VERSION, describeError } from '@brine/core';
import { Command, InvalidArgumentError, Option } from 'commander';
import { writeDeb } from './deb';
import { packagesOf } from './packages';
import { assembleRelease } from './release';
import { writeRpm } from './rpm';
import { writeTarball } from './tarball';

const FORMATS = ['deb', 'rpm', 'tar'];

const flags = new Command('npm run package --')
  .description('Builds the packages for this processor, each with the Node that runs this command.')
  .addOption(new Option('--formats <format...>', 'what to build').choices(FORMATS).default(FORMATS))
  .option('--revision <number>', 'raise it to package the same version again', revisionNumber, 1)
  .option('--out <folder>', 'where to put them', 'dist/packages')
  .option('--fast', 'do not compress')
  .parse()
  .opts<{ formats: string[]; revision: number; out: string; fast?: boolean }>();

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'brine-package-'));
try {
  // Whatever the builder's own umask, every user of a host must be able to run the commands.
  process.umask(0o022);
  const release = assembleRelease(path.join(scratch, 'release'));
  const { revision, fast: isFast = false, out } = flags;
  const order = { version: BRINE_VERSION, revision, isFast, folder: path.resolve(out) };
  fs.mkdirSync(order.folder, { recursive: true });
  if (flags.formats.includes('tar')) console.log(writeTarball(release, order));
  for (const each of packagesOf(release, scratch)) {
    if (flags.formats.includes('deb')) console.log(writeDeb(each, order));
    if (flags.formats.includes('rpm')) console.log(writeRpm(each, order));
  }
} catch (error) {
  console.error(`ERROR: ${describeError(error)}`);
  process.exitCode = 1;
} finally {
  fs.rmSync(scratch, { recursive: true, force: true });
}

function revisionNumber(written: string): number {
  if (/^[1-9]\d*$/.test(written)) return Number(written);
  throw new InvalidArgumentError('It must be a whole number, from 1.');
}
