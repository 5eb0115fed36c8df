import type { ClientSettings } from '@brine/config';
import { BATCH_SIZE_FORMS, BrineError, readBatchSize, type Batch, type BatchSize } from '@brine/core';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { complain, seconds } from '../command';

export interface BatchFlags {
  readonly batchSize?: BatchSize;
  readonly batch?: BatchSize;
  readonly batchWait?: number;
  readonly failhard?: boolean;
  readonly maxFailures?: number;
  readonly subset?: number;
  readonly batchSafeLimit?: number;
  readonly batchSafeSize?: BatchSize;
}

export function withBatchFlags(command: Command): Command {
  return command
    .option('-b, --batch-size <size>', 'how many minions run at once, such as 10 or 25%', batchSize)
    .addOption(new Option('--batch <size>').argParser(batchSize).hideHelp())
    .option('--batch-wait <seconds>', 'the pause before a place in the batch is filled again', seconds)
    .option('--max-failures <count>', 'stop the batch once this many minions have failed', atLeast(1))
    .addOption(new Option('--failhard', 'stop the batch at the first failure').conflicts('maxFailures'))
    .option('--subset <count>', 'run on only this many of the minions, chosen at random', atLeast(1))
    .option('--batch-safe-limit <count>', 'run as a batch if this many minions match, or more', atLeast(0))
    .option('--batch-safe-size <size>', 'the size of such a batch', batchSize);
}

/** The batch that the flags and the master's settings ask for, if any. */
export async function batchOf(
  flags: BatchFlags,
  settings: ClientSettings,
  countMatches: () => Promise<number>,
): Promise<Batch | undefined> {
  const size = flags.batchSize ?? flags.batch ?? (await safeSize(flags, settings, countMatches));
  const maxFailures = flags.maxFailures ?? ((flags.failhard ?? settings.failhard) ? 1 : undefined);
  if (size) return { size, waitSeconds: flags.batchWait ?? 0, maxFailures };
  if (flags.maxFailures !== undefined)
    throw new BrineError('--max-failures needs --batch-size, or all minions start at once');
  if (flags.failhard ?? flags.batchWait)
    complain('WARNING: --failhard and --batch-wait do nothing without --batch-size');
  return undefined;
}

async function safeSize(
  flags: BatchFlags,
  settings: ClientSettings,
  countMatches: () => Promise<number>,
): Promise<BatchSize | undefined> {
  const limit = flags.batchSafeLimit ?? settings.batch_safe_limit;
  if (limit <= 1 || Math.min(await countMatches(), flags.subset ?? Infinity) < limit) return undefined;
  complain('NOTICE: Too many minions targeted, switching to batch execution.');
  return flags.batchSafeSize ?? settings.batch_safe_size;
}

function batchSize(written: string): BatchSize {
  const size = readBatchSize(written);
  if (size) return size;
  throw new InvalidArgumentError(`It must be ${BATCH_SIZE_FORMS}.`);
}

function atLeast(least: number): (written: string) => number {
  return (written) => {
    if (/^\d{1,9}$/.test(written) && Number(written) >= least) return Number(written);
    throw new InvalidArgumentError(`It must be a whole number, at least ${least}.`);
  };
}
