import type { Resource } from '@brine/functions';
import type { Answers } from '../host/answers';
import { isProgram, which } from '../host/query';
import type { BootSwitch, Service } from './service';
import { unitRunner, unitSwitch } from './systemd';
import { scriptPath, scriptRunner, scriptSwitch } from './sysv';
import { findUnitFile, isSystemdRunning, serviceNameOf, unitNameOf, unitPaths } from './unit-files';

const NO_SWITCH: BootSwitch = { position: () => Promise.resolve('fixed'), set: () => Promise.resolve() };

/** Looks at the files, and not at what systemd has loaded, so that a unit written a moment ago is found. */
export async function findService(name: string, answers: Answers, sig?: string): Promise<Service | undefined> {
  const script = serviceNameOf(name);
  const hasScript = isProgram(scriptPath(script));
  const isSystemd = isSystemdRunning();
  if (hasScript && !isSystemd)
    return { name, runner: scriptRunner(script, sig), boot: scriptSwitch(script), isMasked: false };
  if (!which('systemctl')) return undefined;

  const file = findUnitFile(unitNameOf(name));
  const runner = isSystemd ? unitRunner(file?.unit ?? unitNameOf(name)) : undefined;
  if (file) return { name, runner, boot: unitSwitch(file.unit), isMasked: file.isMasked };
  if (hasScript) return { name, runner, boot: scriptSwitch(script), isMasked: false };
  // A unit can outlive its file.
  const isAlive = runner && (await runner.activity(answers)) !== 'stopped';
  return isAlive ? { name, runner, boot: NO_SWITCH, isMasked: false } : undefined;
}

export function serviceResource(name: string): Resource {
  const broughtBy = [...unitPaths(unitNameOf(name)), scriptPath(serviceNameOf(name))];
  return { kind: 'service', name: serviceNameOf(name), broughtBy };
}
