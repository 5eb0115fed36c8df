import { accessSync, constants, writeFileSync } from 'node:fs';
import { BrineError, errorCode, str, type Value } from '@brine/core';
import { defineHost, defineQuery, defineState, optional, required, text } from '@brine/functions';
import type { Arguments, DeclaredStateFunction, HostContext, HostFunction, Plan, ValueType } from '@brine/functions';
import { applyNow, planEdit, readTextFile } from './file/edit';
import { Answers } from './host/answers';
import { fileAt } from './host/paths';
import { readSystemFile } from './host/query';
import { shaped } from './host/word';
import { onceThere } from './plans';
import { isSystemdRunning } from './service/unit-files';
import { inSteps, step } from './steps';

/** A line of sysctl.conf(5). A leading hyphen says that a failure to set it does not matter. */
const SETTING = /^\s*(-?)([^#;=\s]+)\s*=\s*(.*?)\s*$/;

/** Kept as it was written, since `changes` shows a number as a number. */
const oneLine: ValueType<Value> = {
  label: 'a number or one line of text',
  read: (value) => (typeof value !== 'boolean' && shaped('', /^.*$/).read(value) !== undefined ? value : undefined),
};

const name = required(shaped('a name such as vm.swappiness', /^\w[\w@:+-]*([./][\w@:+-]+)*$/), 'The kernel parameter.');
const value = required(oneLine, 'Its value.');
const parameters = {
  name,
  value,
  config: optional(text, 'The file that keeps it: /etc/sysctl.d/99-salt.conf with systemd, or else /etc/sysctl.conf.'),
};

function defaultConfig(): string {
  return isSystemdRunning() ? '/etc/sysctl.d/99-salt.conf' : '/etc/sysctl.conf';
}

/** Where dots divide a name, a slash stands for a dot, as in the interface of `net.ipv4.conf.eth0/10.forwarding`. */
function pathOf(name: string): string {
  const isPath = /^[^.]*\//.test(name);
  return `/proc/sys/${isPath ? name : name.replace(/[./]/g, (mark) => (mark === '.' ? '/' : '.'))}`;
}

/** The kernel answers with tabs between numbers, and in decimal. */
function isSame(first: string, second: string): boolean {
  const plain = (written: string): string =>
    written
      .trim()
      .replace(/\s+/g, ' ')
      .replace(/\b0x[\da-f]+\b/gi, (hexadecimal) => BigInt(hexadecimal).toString());
  return plain(first) === plain(second);
}

function assign(name: string, value: string): void {
  try {
    writeFileSync(pathOf(name), `${value}\n`);
  } catch (cause) {
    const code = errorCode(cause) ?? 'unknown cause';
    const reason = code === 'ENOENT' ? 'the kernel has no such parameter' : `the kernel refused it (${code})`;
    throw new BrineError(`Failed to set ${name} to ${value}: ${reason}`, { cause });
  }
}

function isWritable(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

function withSetting(lines: readonly string[], name: string, value: string): string[] {
  const isOwn = (line: string): boolean => pathOf(SETTING.exec(line)?.[2] ?? '') === pathOf(name);
  if (!lines.some(isOwn)) return [...lines, `${name} = ${value}`];
  return lines.map((line) => {
    const [, hyphen = '', , present = ''] = SETTING.exec(line) ?? [];
    return isOwn(line) && !isSame(present, value) ? `${hyphen}${name} = ${value}` : line;
  });
}

async function planPresent({ name, value, config }: Arguments<typeof parameters>, context: HostContext): Promise<Plan> {
  const [path, wanted] = [pathOf(name), str(value)];
  const changes = new Map([[name, value]]);
  const pending = `Sysctl option ${name} would be set to ${wanted}`;
  const done = `Updated sysctl value ${name} = ${wanted}`;
  const file = { path: config ?? defaultConfig(), ifMissing: 'create', makedirs: true } as const;
  const keeping = await planEdit(file, context, ({ lines }) => ({
    lines: withSetting(lines, name, wanted),
    changes,
    comments: { pending, done },
  }));

  const exists = fileAt(path) !== undefined;
  const live = readSystemFile(path);
  // A parameter that cannot be read, such as vm.drop_caches, is written when the file is.
  const isSet = live === undefined ? exists && keeping.kind === 'right' : isSame(live, wanted);
  const isDenied = exists && !isWritable(path);
  const comment = isDenied ? `${pending}, but ${path} is not writable` : pending;
  const setting = step({ comment, changes, expected: !isDenied }, done, () => assign(name, wanted));
  // The kernel goes first, so that a value which it refuses is not left for the next boot.
  const steps = [isSet ? undefined : onceThere(exists ? [] : [{ kind: 'file', name: path }], setting), keeping];
  return inSteps(steps, `Sysctl value ${name} = ${wanted} is already set`);
}

export const sysctlStates: readonly DeclaredStateFunction[] = [
  defineState({
    name: 'sysctl.present',
    summary: 'Sets a kernel parameter, now and for the next boot.',
    parameters,
    plan: planPresent,
  }),
];

export const sysctlFunctions: readonly HostFunction[] = [
  defineQuery({
    name: 'sysctl.get',
    summary: 'Returns the value of a kernel parameter, which is empty if there is none.',
    parameters: { name },
    run: ({ name }) => readSystemFile(pathOf(name)) ?? '',
  }),
  defineQuery({
    name: 'sysctl.show',
    summary: 'Returns all kernel parameters, or those that a file sets.',
    parameters: { config_file: optional(text, 'A file such as /etc/sysctl.conf.') },
    async run({ config_file }) {
      const lines = config_file ? (await readTextFile(config_file)).lines : await new Answers().lines('sysctl', '-a');
      const settings = lines.map((line) => SETTING.exec(line)).filter((found) => found !== null);
      return new Map(settings.map(([, , key = '', written = '']) => [key, written]));
    },
  }),
  defineQuery({
    name: 'sysctl.default_config',
    summary: 'Returns the file that keeps kernel parameters by default.',
    parameters: {},
    run: defaultConfig,
  }),
  defineHost({
    name: 'sysctl.assign',
    summary: 'Sets a kernel parameter until the next boot.',
    parameters: { name, value },
    run({ name, value }) {
      assign(name, str(value));
      return new Map([[name, str(value)]]);
    },
  }),
  defineHost({
    name: 'sysctl.persist',
    summary: 'Sets a kernel parameter, now and for the next boot.',
    parameters,
    async run(args, context) {
      const { changes } = await applyNow(await planPresent(args, context), context);
      return changes.size > 0 ? 'Updated' : 'Already set';
    },
  }),
];
