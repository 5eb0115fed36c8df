import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Fleet } from '../support/fleet';
import { Program, type Finished } from '../support/programs';
import { removeFolder, writeFiles } from '../support/scratch';
import type { Case } from './case-file';
import { parseOutcome, snapshot, summariseCall, type Outcome, type StepOutcome } from './outcome';

const MINION = 'web1';
const STEP_LIMIT_MS = 60_000;

export const WAYS = ['masterless', 'via-master'] as const;

export type Way = (typeof WAYS)[number];

export interface RunOptions {
  readonly way: Way;
  /** The folder of the commands, which may be Salt's. */
  readonly commands: string;
  /** Whether the case's folder is left behind. */
  readonly keep?: boolean | undefined;
}

export interface Observation {
  /** What came of the steps, or why they could not all be run. */
  readonly outcome: Outcome | string;
  /** Each step with all that it printed. */
  readonly transcript: string;
  readonly folder: string;
}

/** Runs a case's steps in a folder of its own. The modes that cases expect need a umask of 022. */
export async function observe(subject: Case, options: RunOptions): Promise<Observation> {
  const fleet = await Fleet.create({ commands: options.commands });
  const daemons: Program[] = [];
  const transcript: string[] = [];
  let outcome: Outcome | string;
  try {
    layOut(subject, fleet, options.way);
    if (options.way === 'via-master') await startDaemons(fleet, daemons);
    const steps = [];
    for (const line of subject.steps) steps.push(await runStep(line, fleet, options, transcript));
    outcome = conceal({ steps, tree: Object.fromEntries(snapshot(fleet.path('out'))) }, fleet);
  } catch (error) {
    outcome = String(error);
  }
  await Promise.all(daemons.map((daemon) => daemon.stop()));
  if (!options.keep) removeFolder(fleet.folder);
  return { outcome, transcript: transcript.join(''), folder: fleet.folder };
}

function layOut({ sections }: Case, fleet: Fleet, way: Way): void {
  for (const name of ['salt', 'pillar', 'out']) mkdirSync(fleet.path(name));
  fleet.configureMinion(MINION, way === 'masterless' ? fleet.roots : {});
  const config = sections.get('config') ?? '';
  const files = new Map([...sections].filter(([name]) => name.includes('/')))
    .set('master/master.d/case.conf', config)
    .set(`${MINION}/minion.d/case.conf`, config + (sections.get('minion') ?? ''));
  for (const [name, text] of files) writeFiles(fleet.folder, { [name]: expand(text, fleet) });
}

async function startDaemons(fleet: Fleet, daemons: Program[]): Promise<void> {
  try {
    await fleet.startMaster();
  } finally {
    daemons.push(fleet.daemon('master'));
  }
  daemons.push(fleet.launch(MINION));
  await fleet.waitForMinion(MINION);
}

async function runStep(line: string, fleet: Fleet, options: RunOptions, transcript: string[]): Promise<StepOutcome> {
  const [, verb, rest] = /^(call|run|sh) (.+)$/.exec(expand(line, fleet)) ?? [];
  if (rest === undefined) throw new Error(`not a step: ${line}`);
  const script = verb === 'sh' ? [rest] : [`"$@" ${rest}`, 'sh', ...saltCommand(fleet, options)];
  transcript.push(`$ ${line}\n`);
  const { code, stdout, stderr } = await withinLimit(new Program('sh', ['-c', ...script], { cwd: fleet.path('out') }));
  transcript.push(stdout, stderr);
  const ok = code === 0;
  if (verb === 'call') return summariseCall(ok, stdout);
  return verb === 'sh' && stdout !== '' ? { ok, stdout } : { ok };
}

function saltCommand(fleet: Fleet, { way, commands }: RunOptions): string[] {
  return way === 'via-master'
    ? [join(commands, 'salt'), '-c', fleet.path('master'), '--out=json', MINION]
    : [join(commands, 'salt-call'), '-c', fleet.path(MINION), '--local', '--out=json'];
}

function withinLimit(program: Program): Promise<Finished> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      program.signal('SIGKILL');
      reject(new Error(`a step ran for over ${STEP_LIMIT_MS / 1000} seconds`));
    }, STEP_LIMIT_MS);
    program.finished.finally(() => clearTimeout(timer)).then(resolve, reject);
  });
}

function expand(text: string, fleet: Fleet): string {
  return text.replaceAll('@OUT@', fleet.path('out')).replaceAll('@DIR@', fleet.folder);
}

function conceal(outcome: Outcome, fleet: Fleet): Outcome {
  return parseOutcome(JSON.stringify(outcome).replaceAll(fleet.path('out'), '@OUT@').replaceAll(fleet.folder, '@DIR@'));
}
