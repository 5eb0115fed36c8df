import { BrineError, isDict, str, type Dict, type Value } from '@brine/core';
import { parseJson } from '@brine/formats';
import type { Outcome } from '@brine/functions';
import { resultFields, type CommandResult } from './run';
import { splitWords } from './words';

interface Report {
  readonly fields: Dict;
  /** What the command printed before its report. */
  readonly stdout: string;
}

/** The outcome of a command that says itself whether it changed anything. */
export function statefulOutcome(command: CommandResult): Outcome {
  const result = !command.retcode;
  if (command.stdout === '') return { result, comment: command.stderr, changes: new Map() };
  const report = jsonReport(command.stdout) ?? lastLineReport(command.stdout);
  const changed = str(report?.fields.get('changed') ?? 'no').toLowerCase();
  if (!report || !/^(true|yes|1|false|no|0)$/.test(changed)) {
    const comment =
      "A stateful command must print a JSON object, or end with a line such as changed=yes comment='Done'";
    return { result: false, comment, changes: resultFields(command) };
  }
  const comment = str(report.fields.get('comment') ?? '');
  report.fields.delete('comment');
  if (/^(false|no|0)$/.test(changed)) return { result, comment, changes: new Map() };
  return {
    result,
    comment,
    changes: new Map([...resultFields(command), ...report.fields]).set('stdout', report.stdout),
  };
}

function jsonReport(stdout: string): Report | undefined {
  const fields = unlessMalformed(() => parseJson(stdout, 'the output'));
  return isDict(fields) ? { fields, stdout: '' } : undefined;
}

function lastLineReport(stdout: string): Report | undefined {
  const lineStart = stdout.trimEnd().lastIndexOf('\n') + 1;
  const words = unlessMalformed(() => splitWords(stdout.slice(lineStart)));
  if (!words?.every((word) => word.includes('='))) return undefined;
  const fields = new Map<Value, Value>();
  for (const word of words) fields.set(word.slice(0, word.indexOf('=')), word.slice(word.indexOf('=') + 1));
  return { fields, stdout: stdout.slice(0, Math.max(lineStart - 1, 0)) };
}

function unlessMalformed<T>(parse: () => T): T | undefined {
  try {
    return parse();
  } catch (error) {
    if (error instanceof BrineError) return undefined;
    throw error;
  }
}
