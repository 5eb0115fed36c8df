import { execFile, type ExecFileException } from 'node:child_process';
import { BrineError, type Value } from '@brine/core';
import { decodeText, parseJson, parseYaml } from '@brine/formats';

export const SOURCE_TIME_LIMIT_S = 60;
const LARGEST_OUTPUT_MB = 64;

/** The output of a shell command, in which `%s` stands for the minion's id. */
export async function commandPillar(name: 'cmd_yaml' | 'cmd_json', command: string, id: string): Promise<Value> {
  const label = `the output of ${name}`;
  const text = decodeText(await runShell(withIdAsParameter(command), id), label);
  if (text.trim() === '') return null;
  return name === 'cmd_yaml' ? parseYaml(text, label) : parseJson(text, label);
}

/** Turns each `%s` into `$1`, quoted to suit where it stands, so that the shell never reads an id as code. */
function withIdAsParameter(command: string): string {
  return command.replace(/\\.|'[^']*'|"(?:\\.|[^"\\])*"|%s/gs, (part) => {
    const parameter = part.startsWith("'") ? `'"$1"'` : part.startsWith('"') ? '${1}' : '"$1"';
    return part.split('%s').join(parameter);
  });
}

function runShell(script: string, id: string): Promise<Uint8Array> {
  const limits = { timeout: SOURCE_TIME_LIMIT_S * 1000, maxBuffer: LARGEST_OUTPUT_MB * 2 ** 20 };
  return new Promise((resolve, reject) => {
    const options = { ...limits, encoding: 'buffer', killSignal: 'SIGKILL' } as const;
    const child = execFile('/bin/sh', ['-c', script, 'sh', id], options, (error, output, errorOutput) => {
      if (!error) resolve(output);
      else
        reject(new BrineError(`the command ${describeEnd(error)}\n${errorOutput.subarray(-2000).toString()}`.trim()));
    });
    child.stdin?.end();
  });
}

function describeEnd({ code, killed, message }: ExecFileException): string {
  if (typeof code === 'number') return `exited with status ${code}`;
  if (code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER') return `printed more than ${LARGEST_OUTPUT_MB} MB`;
  return killed ? `ran for more than ${SOURCE_TIME_LIMIT_S} seconds` : `failed: ${message}`;
}
