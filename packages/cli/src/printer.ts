import fs from 'node:fs';
import type { OutputSettings } from '@brine/config';
import { BrineError, describeError, didYouMean, type Value } from '@brine/core';
import { formatFleet, formatOutput, LiveProgress, OUTPUTTERS, printable, STATE_OUTPUTS } from '@brine/output';
import type { FleetGroup, OutputOptions, Outputter, StateOutput } from '@brine/output';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { complain } from './command';

export interface OutputFlags {
  readonly out?: string;
  readonly output?: string;
  readonly outIndent?: number;
  readonly outFile?: string;
  readonly outFileAppend?: boolean;
  readonly color: boolean;
  readonly forceColor?: boolean;
  readonly stateOutput?: StateOutput;
  readonly state_output?: StateOutput;
  readonly stateVerbose?: boolean;
  readonly state_verbose?: boolean;
}

/** `fleet` is for a whole job's endings, where the others are for any value. */
const CHOICES = [...OUTPUTTERS, 'fleet'] as const;

export function withOutputFlags(command: Command): Command {
  return command
    .option('--out <name>', `the outputter: ${CHOICES.join(', ')}`)
    .option('--out-indent <spaces>', 'the indent of json and yaml; a negative one gives one line', wholeNumber)
    .option('--out-file <path>', 'write the output to this file')
    .option('--out-file-append', 'add to that file, and do not replace it')
    .option('--no-color', 'never use colour')
    .option('--force-color', 'use colour even when the output is not a terminal')
    .addOption(new Option('--state-output <style>', 'which states get a whole block').choices(STATE_OUTPUTS))
    .option('--state-verbose <True|False>', 'whether to show the states that had nothing to do', truth)
    .addOption(new Option('--output <name>').hideHelp())
    .addOption(new Option('--state_output <style>').choices(STATE_OUTPUTS).hideHelp())
    .addOption(new Option('--state_verbose <True|False>').argParser(truth).hideHelp());
}

/** A minion that could choose any outputter could hide returns, or print lines in another minion's name. */
const SUGGESTIBLE: readonly Outputter[] = ['highstate', 'key'];

/** Where a command's results go, and in what form. */
export class Printer {
  /** Present only on a terminal. */
  readonly progress: LiveProgress | undefined;
  /** Whether a job's minions are to be grouped. All else is then printed as if no outputter had been chosen. */
  readonly groupsMinions: boolean;
  readonly #chosen: Outputter | undefined;
  readonly #options: OutputOptions;
  readonly #file: number | undefined;

  constructor(flags: OutputFlags, settings: OutputSettings) {
    const isTerminal = flags.outFile === undefined && process.stdout.isTTY && process.env.TERM !== 'dumb';
    const named = flags.out ?? flags.output ?? settings.output;
    this.groupsMinions = named === 'fleet';
    this.#chosen = this.groupsMinions ? undefined : outputterNamed(named);
    this.#file = flags.outFile === undefined ? undefined : openOutFile(flags.outFile, flags.outFileAppend ? 'a' : 'w');
    this.#options = {
      indent: flags.outIndent,
      color: flags.forceColor ?? (flags.color && settings.color && isTerminal && !process.env.NO_COLOR),
      stateOutput: flags.stateOutput ?? flags.state_output ?? settings.state_output,
      stateVerbose: flags.stateVerbose ?? flags.state_verbose ?? settings.state_verbose,
    };
    this.progress = isTerminal && this.#chosen !== 'quiet' ? new LiveProgress(process.stdout) : undefined;
  }

  /** Whether the output is for people, so that a sentence among the results breaks no program. */
  get isForPeople(): boolean {
    return this.#chosen === undefined || ['nested', 'highstate', 'key'].includes(this.#chosen);
  }

  /** `suited` is the outputter that the function suggests, which the operator's choice outranks. */
  print(data: Value, suited?: string): void {
    const outputter = this.#chosen ?? SUGGESTIBLE.find((name) => name === suited) ?? 'nested';
    this.#write(formatOutput(outputter, data, this.#options));
  }

  printGroups(groups: readonly FleetGroup[]): void {
    this.#write(formatFleet(groups, this.#options));
  }

  /** For data with a layout of its own, which an outputter that the operator has chosen outranks. */
  printOwn(data: Value, format: (options: OutputOptions) => string): void {
    if (this.#chosen === undefined) this.#write(format(this.#options));
    else this.print(data);
  }

  /** A sentence that Salt prints on standard output whatever the outputter, and that scripts read there. */
  say(sentence: string): void {
    this.progress?.clear();
    process.stdout.write(`${printable(sentence)}\n`);
  }

  #write(text: string): void {
    this.progress?.clear();
    if (this.#file === undefined) process.stdout.write(text);
    else fs.writeFileSync(this.#file, text);
  }
}

function outputterNamed(name: string | undefined): Outputter | undefined {
  const outputter = OUTPUTTERS.find((each) => each === name);
  if (name === undefined || outputter) return outputter;
  complain(`WARNING: there is no outputter '${name}', so the output is nested${didYouMean(name, CHOICES)}`);
  return 'nested';
}

function openOutFile(path: string, mode: 'a' | 'w'): number {
  try {
    return fs.openSync(path, mode);
  } catch (error) {
    throw new BrineError(`cannot write to ${path}: ${describeError(error)}`);
  }
}

function wholeNumber(written: string): number {
  if (/^-?\d{1,3}$/.test(written)) return Number(written);
  throw new InvalidArgumentError('It must be a whole number.');
}

function truth(written: string): boolean {
  if (/^(true|false)$/i.test(written)) return written.toLowerCase() === 'true';
  throw new InvalidArgumentError('It must be True or False.');
}
