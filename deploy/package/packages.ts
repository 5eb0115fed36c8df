import fs from 'node:fs';
import path from 'node:path';
import { packagedName } from '@brine/core';
import { description } from '../../package.json';
import { COMMANDS, CURRENT, DAEMONS, ROLES } from './release';
import { glibcNeededBy } from './runtime';
import { placeFor, run } from './tools';

/** The copy that the package manager owns and replaces. Nothing runs from it: see scripts/activate.sh. */
const PACKAGED = 'opt/brine/packaged';
const UNITS = 'usr/lib/systemd/system';

/** A package, in terms that both dpkg and rpm have. */
export interface Package {
  readonly name: string;
  readonly summary: string;
  readonly description: string;
  /** Holds its files, each at the path where it is installed. */
  readonly root: string;
  /** Set if it holds programs for one processor. */
  readonly glibc?: string;
  readonly requires: readonly string[];
  readonly conflicts: readonly string[];
  /** Shell. An upgrade runs only the first. */
  readonly scripts: { readonly installed: string; readonly removing?: string; readonly removed: string };
}

/** Lays out the files of both packages under `scratch`. */
export function packagesOf(release: string, scratch: string): Package[] {
  return [mainPackage(release, path.join(scratch, 'brine')), saltNames(path.join(scratch, 'brine-salt-names'))];
}

function mainPackage(release: string, root: string): Package {
  run('cp', '-al', release, placeFor(root, PACKAGED));
  for (const name of COMMANDS.map(packagedName)) {
    // So that it also leads to the right place from outside the root that it is installed in.
    fs.symlinkSync(`../..${CURRENT}/bin/${name}`, placeFor(root, 'usr/bin', name));
  }
  fs.cpSync(path.join(release, 'share/systemd'), path.join(root, UNITS), { recursive: true });
  for (const role of ROLES) {
    fs.copyFileSync(path.join(release, 'share/config', role), placeFor(root, 'etc/brine', role));
    fs.mkdirSync(path.join(root, `etc/brine/${role}.d`));
  }
  fs.writeFileSync(placeFor(root, 'etc/logrotate.d/brine'), fs.readFileSync('deploy/package/logrotate'));
  return {
    name: 'brine',
    summary: description,
    description:
      'The master, the minion, the API and the commands, with their own Node. It installs beside Salt, and starts nothing.',
    root,
    glibc: glibcNeededBy(release),
    requires: [],
    conflicts: [],
    scripts: {
      installed: scripts('activate', 'reload-units', 'restart-daemons'),
      removing: scripts('stop-daemons'),
      removed: scripts('remove-releases', 'reload-units'),
    },
  };
}

function saltNames(root: string): Package {
  for (const name of COMMANDS.filter((command) => command !== packagedName(command))) {
    fs.symlinkSync(packagedName(name), placeFor(root, 'usr/bin', name));
  }
  for (const name of DAEMONS) fs.symlinkSync(`brine-${name}.service`, placeFor(root, UNITS, `salt-${name}.service`));
  return {
    name: 'brine-salt-names',
    summary: "Salt's command and service names for Brine",
    description: 'Links for a host that no longer has Salt. Brine goes on reading /etc/brine.',
    root,
    requires: ['brine'],
    conflicts: ['salt', 'salt-common', ...DAEMONS.map((name) => `salt-${name}`)],
    scripts: { installed: scripts('reload-units'), removed: scripts('reload-units') },
  };
}

function scripts(...names: string[]): string {
  return ['prelude', ...names].map((name) => fs.readFileSync(`deploy/package/scripts/${name}.sh`, 'utf8')).join('\n');
}

export interface Entry {
  /** Absolute, as installed. */
  readonly path: string;
  readonly isFolder: boolean;
  /** A file that the operator may edit, and an upgrade then keeps. */
  readonly isConfig: boolean;
  readonly bytes: number;
}

export function entriesOf({ root }: Package): Entry[] {
  const names = fs.readdirSync(root, { recursive: true, withFileTypes: true });
  return names.map((entry) => {
    const file = path.join(entry.parentPath, entry.name);
    const installed = file.slice(root.length);
    const isConfig = entry.isFile() && installed.startsWith('/etc/');
    return { path: installed, isFolder: entry.isDirectory(), isConfig, bytes: fs.lstatSync(file).size };
  });
}
