import fs from 'node:fs';
import path from 'node:path';
import { packagedName } from '@brine/core';
import { bin } from '../../package.json';
import { copyRuntime } from './runtime';
import { placeFor, run } from './tools';

/** A link to the release in force. Commands and units go through it. */
export const CURRENT = '/opt/brine/current';

export const COMMANDS = Object.keys(bin);
export const ROLES = ['master', 'minion'];
/** Each has a unit. The API reads the master's config. */
export const DAEMONS = [...ROLES, 'api'];

/** How the checkout's sample configs and units become those of the packages. */
const REWORDINGS: readonly (readonly [RegExp, string])[] = [
  [/^# env finds.*\n/m, ''],
  [/\/usr\/bin\/env /, `${CURRENT}/bin/`],
  [/\bsalt-(?=[a-z])/g, 'brine-'],
  [/\bsalt(?=,| -)/g, packagedName('salt')],
  [/\/var\/cache\/salt\//g, '/var/lib/brine/'],
  [/(?<=\/(etc|run|log)\/)salt\//g, 'brine/'],
  [/\b450(?=[56]\b)/g, '452'],
];

/** Fills `release` with all that Brine needs to run, wherever that folder is put. */
export function assembleRelease(release: string): string {
  run(process.execPath, 'deploy/build/build.mjs', release, '--packaged');
  // The build borrows the checkout's, through a link.
  fs.rmSync(path.join(release, 'node_modules'), { force: true });
  copyRuntime(release);
  for (const command of COMMANDS) {
    fs.renameSync(path.join(release, 'bin', command), path.join(release, 'bin', packagedName(command)));
  }
  for (const role of ROLES) copyReworded(`deploy/config/${role}`, placeFor(release, 'share/config', role));
  for (const name of DAEMONS) {
    copyReworded(`deploy/systemd/salt-${name}.service`, placeFor(release, `share/systemd/brine-${name}.service`));
  }
  fs.cpSync('deploy/migration', path.join(release, 'share/migration'), { recursive: true });
  fs.cpSync('docs', path.join(release, 'share/docs'), { recursive: true });
  run('chmod', '-R', 'u=rwX,go=rX', release);
  return release;
}

function copyReworded(source: string, target: string): void {
  const text = fs.readFileSync(source, 'utf8');
  fs.writeFileSync(
    target,
    REWORDINGS.reduce((reworded, [old, fresh]) => reworded.replace(old, fresh), text),
  );
}
