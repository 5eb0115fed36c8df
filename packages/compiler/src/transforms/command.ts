import { spawn, type ChildProcess } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Breakdown, declarationShape, readAs, type Step } from '@brine/catalog';
import { describeError, errorCode, fromPlain, killWhenOrphaned, toPlain } from '@brine/core';
import { decodeText, dumpJson, parseJson, parseYaml } from '@brine/formats';
import * as z from 'zod/mini';
import { describeOvertime } from './allowance';
import type { PlacedTransform } from './runner';

const LARGEST_OUTPUT_MB = 64;
const LONGEST_COMPLAINT = 2000;

const ARGUMENTS = 'a list of a program and its arguments';
const word = z.pipe(z.union([z.string(), z.int()], 'text'), z.transform(String));
const commandSchema = z.strictObject(
  { ...declarationShape, command: z.array(word, ARGUMENTS).check(z.minLength(1, ARGUMENTS)) },
  'a mapping with consumes, emits and command',
);

/** A transform in any language. Its program starts in the `_transforms` folder, and reads and writes JSON. */
export function loadCommand(
  { name, path, hash, localPath }: PlacedTransform,
  timeoutSeconds: number,
  slowGrains: readonly string[],
): Step {
  const written = parseYaml(decodeText(readFileSync(localPath), path), path);
  const { command, ...declared } = readAs(commandSchema, toPlain(written), 'the file');
  return {
    ...{ name, file: path, hash, ...declared },
    async run(states, { grains, pillar }) {
      const folder = dirname(localPath);
      const unwanted = unnamedIn(folder, slowGrains);
      const given = Object.keys(grains).filter((grain) => !unwanted.includes(grain));
      const input = { states, grains: new Map(given.map((grain) => [grain, grains[grain]])), pillar };
      return readOutput(await runCommand(command, dumpJson(fromPlain(input)), folder, timeoutSeconds));
    },
  };
}

/** A program cannot ask for a grain, and no minion should wait for DNS for the sake of one that it never reads. */
function unnamedIn(folder: string, grains: readonly string[]): readonly string[] {
  let unnamed = grains;
  for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true })) {
    // Python writes its bytecode here, perhaps at this very moment.
    if (unnamed.length === 0 || !entry.isFile() || entry.name.includes('.pyc')) continue;
    const text = readFileSync(join(entry.parentPath, entry.name));
    unnamed = unnamed.filter((grain) => !text.includes(grain));
  }
  return unnamed;
}

function readOutput(output: Uint8Array): unknown {
  try {
    return toPlain(parseJson(decodeText(output, 'its output'), 'its output'));
  } catch (error) {
    throw new Breakdown(
      `printed something that is not JSON: ${output.length > 0 ? describeError(error) : 'nothing at all, where {} is the least'}`,
    );
  }
}

/** A program that exits with a status other than 0 rejects the catalog, and its standard error says why. */
function runCommand(command: readonly string[], input: string, cwd: string, timeoutSeconds: number): Promise<Buffer> {
  const [program = '', ...args] = command;
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, { cwd, detached: true });
    if (child.pid !== undefined) killWhenOrphaned(child);
    const giveUp = (fault: string): void => {
      clearTimeout(timer);
      killGroup(child);
      reject(new Breakdown(fault));
    };
    const timer = setTimeout(giveUp, timeoutSeconds * 1000, describeOvertime(timeoutSeconds));
    const output: Buffer[] = [];
    let [size, complaint] = [0, ''];
    child.on('error', (error) => giveUp(`cannot start ${program}: ${errorCode(error) ?? error.message}`));
    child.stdin.on('error', () => undefined).end(input);
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      complaint = (complaint + text).slice(-LONGEST_COMPLAINT);
    });
    child.stdout.on('data', (chunk: Buffer) => {
      if ((size += chunk.length) <= LARGEST_OUTPUT_MB * 2 ** 20) output.push(chunk);
      else giveUp(`printed more than ${LARGEST_OUTPUT_MB} MB`);
    });
    child.on('close', (code, signal) => {
      clearTimeout(timer);
      if (code === 0) resolve(Buffer.concat(output));
      else if (signal) reject(new Breakdown(`was ended by ${signal}\n${complaint}`.trim()));
      else reject(new Error(complaint.trim() || `${program} exited with status ${code ?? 0}`));
    });
  });
}

function killGroup({ pid }: ChildProcess): void {
  try {
    if (pid !== undefined) process.kill(-pid, 'SIGKILL');
  } catch {
    // It has ended by itself.
  }
}
