import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { BrineError, Pattern } from '@brine/core';
import type { HostContext } from '@brine/functions';
import { act, attempt, describeFailure } from '../host/act';
import { namesIn } from '../host/paths';
import { startInBackground } from '../host/process';
import { isProgram, readSystemFile, which } from '../host/query';
import { stopsOwnDaemon } from './own-daemon';
import type { BootSwitch, Runner } from './service';

const SCRIPTS = '/etc/init.d';
const BOOT_LEVELS = ['S', '2', '3', '4', '5'];

export function scriptPath(name: string): string {
  return join(SCRIPTS, name);
}

export function scriptNames(): string[] {
  return namesIn(SCRIPTS).filter((name) => isProgram(scriptPath(name)));
}

/** `service` gives the script the clean environment that it has at boot. */
function commandFor(name: string, verb: string): [string, ...string[]] {
  return which('service') ? ['service', name, verb] : [scriptPath(name), verb];
}

/** With `sig`, a process whose command line matches it stands in for the script's `status`. */
export function scriptRunner(name: string, sig: string | undefined): Runner {
  return {
    async activity(answers) {
      const isRunning = sig ? hasProcess(sig) : (await answers.of(...commandFor(name, 'status'))).status === 0;
      return isRunning ? 'running' : 'stopped';
    },
    async control(verb, _noBlock, context) {
      if (!stopsOwnDaemon(name, verb, context)) return runScript(name, verb, context).then(() => true);
      const [program, ...args] = commandFor(name, verb);
      await startInBackground({ program: which(program) ?? program, args, cwd: '/', env: process.env }, undefined);
      return false;
    },
  };
}

// Many a daemon keeps its script's output open. A pipe would never close, so the output goes to a file.
async function runScript(name: string, verb: string, context: HostContext): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), 'brine-'));
  const output = join(folder, 'output');
  try {
    const words = ['-c', 'exec "$@" >"$0" 2>&1', output, ...commandFor(name, verb)];
    const answer = await attempt('/bin/sh', words, context, { cwd: '/' });
    if (answer.status === 0) return;
    const stdout = readSystemFile(output) ?? '';
    throw new BrineError(describeFailure(`${scriptPath(name)} ${verb}`, { ...answer, stdout }));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

function hasProcess(sig: string): boolean {
  const pattern = new Pattern(sig);
  const others = namesIn('/proc').filter((name) => /^\d+$/.test(name) && Number(name) !== process.pid);
  return others.some((pid) =>
    pattern.search(readSystemFile(`/proc/${pid}/cmdline`)?.replaceAll('\0', ' ').trim() ?? ''),
  );
}

export function startsAtBoot(name: string): boolean {
  const links = BOOT_LEVELS.flatMap((level) => namesIn(`/etc/rc${level}.d`));
  return links.some((link) => /^S\d\d/.test(link) && link.slice(3) === name);
}

export function scriptSwitch(name: string): BootSwitch {
  return {
    position: () => Promise.resolve(startsAtBoot(name) ? 'enabled' : 'disabled'),
    async set(position, context) {
      if (!which('update-rc.d')) {
        await act('chkconfig', [name, position === 'enabled' ? 'on' : 'off'], context);
        return;
      }
      // `defaults` makes the links of a new script, and leaves alone any that there are.
      for (const verb of position === 'enabled' ? ['defaults', 'enable'] : ['disable'])
        await act('update-rc.d', [name, verb], context);
    },
  };
}
