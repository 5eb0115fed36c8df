import { BrineError, describeError, dict, silentLogger } from '@brine/core';
import type { Awaitable, Call, FileSource, FunctionCaller, Value } from '@brine/core';
import type { RenderScope, Templates } from './contract';
import { Renderer } from './renderer';
import { renderSettingsFrom } from './settings';

export interface Fixture extends Partial<Omit<RenderScope, 'files' | 'functions'>> {
  readonly files?: Readonly<Record<string, string | Uint8Array>>;
  readonly functions?: Readonly<Record<string, (call: Call) => Awaitable<Value>>>;
  readonly renderer?: Renderer;
}

/** Templates over files and functions in memory, with a record of what they asked for. */
export function templatesWith(fixture: Fixture = {}): { templates: Templates; reads: string[]; calls: Call[] } {
  const { files = {}, functions = {}, renderer = new Renderer(), opts = dict(), ...others } = fixture;
  const reads: string[] = [];
  const calls: Call[] = [];
  const scope = {
    settings: renderSettingsFrom(opts),
    grains: dict(),
    pillar: dict(),
    opts,
    log: silentLogger,
    ...others,
    files: filesFrom(new Map(Object.entries(files)), reads),
    functions: callerFrom(new Map(Object.entries(functions)), calls),
  };
  return { templates: renderer.within(scope), reads, calls };
}

export function renderJinja(text: string, fixture?: Fixture): Awaitable<string> {
  return templatesWith(fixture).templates.renderText('jinja', { text, path: 't.j2', saltenv: 'base' });
}

/** What a user is told when `action` fails. */
export async function failureOf(action: () => unknown): Promise<string> {
  try {
    await action();
  } catch (error) {
    if (error instanceof BrineError) return describeError(error);
    throw error;
  }
  throw new Error('expected a failure');
}

function filesFrom(files: ReadonlyMap<string, string | Uint8Array>, reads: string[]): FileSource {
  const unused = (): never => {
    throw new Error('rendering only reads files');
  };
  return {
    environments: unused,
    list: unused,
    find: unused,
    read(saltenv, path) {
      reads.push(path);
      const contents = files.get(saltenv === 'base' ? path : `${saltenv}:${path}`);
      return contents === undefined ? undefined : Buffer.from(contents);
    },
  };
}

function callerFrom(functions: ReadonlyMap<string, (call: Call) => Awaitable<Value>>, calls: Call[]): FunctionCaller {
  return {
    has: (fun) => functions.has(fun),
    names: () => functions.keys(),
    call(call) {
      calls.push(call);
      const found = functions.get(call.fun);
      if (!found) throw new BrineError(`'${call.fun}' is not available.`);
      return found(call);
    },
  };
}
