import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';

const fieldsSchema = z.record(z.string(), z.unknown());
const stepSchema = z.looseObject({ ok: z.boolean(), states: z.optional(z.array(fieldsSchema)) });
const outcomeSchema = z.strictObject({ steps: z.array(stepSchema), tree: fieldsSchema });

type Fields = z.output<typeof fieldsSchema>;

export type StepOutcome = z.output<typeof stepSchema>;

/** All that is compared: how each step ended, and the work folder after the last. */
export type Outcome = z.output<typeof outcomeSchema>;

export function parseOutcome(json: string): Outcome {
  return outcomeSchema.parse(JSON.parse(json));
}

/** JSON with a line for each step, state and file. */
export function formatOutcome({ steps, tree }: Outcome): string {
  const files = Object.entries(tree).map(([name, entry]) => `${JSON.stringify(name)}:${JSON.stringify(entry)}`);
  return `{"steps":[${block(steps.map(formatStep), '')}],"tree":{${block(files, '')}}}\n`;
}

/** What counts in the output of a function that was run with `--out=json`. */
export function summariseCall(ok: boolean, stdout: string): StepOutcome {
  const document = parseObject(stdout);
  if (!document) return ok ? { ok, unparsed: stdout } : { ok };
  const value: unknown = Object.values(document)[0];
  if (isStateRun(value)) return { ok, states: summariseStates(value) };
  return ok ? { ok, value } : { ok };
}

/** Every path under `root`, with its mode and its text or link target. */
export function snapshot(root: string, folder = ''): [string, Fields][] {
  return readdirSync(join(root, folder))
    .sort()
    .flatMap((name): [string, Fields][] => {
      const path = join(folder, name);
      const file = join(root, path);
      const stat = lstatSync(file);
      const mode = (stat.mode & 0o7777).toString(8);
      if (stat.isSymbolicLink()) return [[path, { link: readlinkSync(file) }]];
      if (stat.isFile()) return [[path, { mode, text: readFileSync(file, 'utf8') }]];
      return [[path, { mode }], ...(stat.isDirectory() ? snapshot(root, path) : [])];
    });
}

// What an operator relies on: order, result, whether it changed, and a command's output. Never the comment's wording.
function summariseStates(states: Fields): Fields[] {
  return Object.entries(states)
    .map(([key, state]) => ({ key, state: fieldsSchema.parse(state) }))
    .sort((a, b) => Number(a.state.__run_num__) - Number(b.state.__run_num__))
    .map(({ key, state: { result, changes, pchanges } }) => {
      const [module = '', id, name, fun = ''] = key.split('_|-');
      const row = { id, fun: `${module}.${fun}`, name, result, changed: isFilled(changes) || isFilled(pchanges) };
      const ranCommand = module === 'cmd' && isMapping(changes) && changes.retcode !== undefined;
      return ranCommand ? { ...row, retcode: changes.retcode, stdout: changes.stdout } : row;
    });
}

function parseObject(json: string): object | undefined {
  try {
    const value: unknown = JSON.parse(json);
    return typeof value === 'object' && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}

function isMapping(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function isFilled(value: unknown): boolean {
  return isMapping(value) ? Object.keys(value).length > 0 : Boolean(value);
}

function isStateRun(value: unknown): value is Fields {
  return isMapping(value) && isFilled(value) && Object.keys(value).every((key) => key.includes('_|-'));
}

function formatStep(step: StepOutcome): string {
  if (!step.states) return JSON.stringify(step);
  const rows = step.states.map((row) => JSON.stringify(row));
  return `{"ok":${String(step.ok)},"states":[${block(rows, ' ')}]}`;
}

function block(rows: readonly string[], indent: string): string {
  return rows.length === 0 ? '' : `\n${rows.map((row) => `${indent} ${row}`).join(',\n')}\n${indent}`;
}
