import { BrineError, compileGlob, isGlob, str, type Dict } from '@brine/core';
import { defineQuery, rest, text, type HostFunction } from '@brine/functions';
import { query } from './host/query';

async function rowsOf(program: string, args: readonly string[]): Promise<string[][]> {
  const { status, stdout, stderr } = await query(program, args);
  if (status !== 0) throw new BrineError(`${program} failed: ${stderr.trim()}`);
  return stdout.split('\n').flatMap((line) => (line === '' ? [] : [line.split('\t')]));
}

async function dpkgPackages(ownArch: string): Promise<Map<string, string[]>> {
  const rows = await rowsOf('dpkg-query', [
    '--show',
    '--showformat=${Package}\t${Architecture}\t${Version}\t${Status}\n',
  ]);
  const installed = rows.filter(([, , , status = '']) => / (installed|triggers-\w+)$/.test(status));
  return byName(installed, (name, arch) => (arch === ownArch || arch === 'all' ? name : `${name}:${arch}`));
}

async function rpmPackages(ownArch: string): Promise<Map<string, string[]>> {
  const format = '%{NAME}\t%{ARCH}\t%|EPOCH?{%{EPOCH}:}:{}|%{VERSION}-%{RELEASE}\n';
  const rows = await rowsOf('rpm', ['--query', '--all', '--queryformat', format]);
  const installed = rows.map(([name = '', arch = '', version = '']) => [name, arch, version.replace(/^0:/, '')]);
  return byName(installed, (name, arch) => (arch === ownArch || arch === 'noarch' ? name : `${name}.${arch}`));
}

/** Versions by package, from rows of name, architecture and version. With rpm, a kernel has several. */
function byName(rows: string[][], nameOf: (name: string, arch: string) => string): Map<string, string[]> {
  const versions = new Map<string, string[]>();
  for (const [name = '', arch = '', version = ''] of rows) {
    const key = nameOf(name, arch);
    versions.set(key, [...(versions.get(key) ?? []), version]);
  }
  return versions;
}

function installedPackages(grains: Dict): Promise<Map<string, string[]>> {
  const family = str(grains.get('os_family') ?? '');
  const arch = str(grains.get('osarch') ?? '');
  if (family === 'Debian') return dpkgPackages(arch);
  if (family === 'RedHat' || family === 'Suse') return rpmPackages(arch);
  throw new BrineError(`packages can be looked up with dpkg and rpm, and the ${family} family uses neither`);
}

export const pkgFunctions: readonly HostFunction[] = [
  defineQuery({
    name: 'pkg.version',
    summary: 'Returns the installed version of a package, which is empty if there is none; for several, a mapping.',
    parameters: { names: rest(text, 'The names of the packages, or globs.') },
    async run({ names }, { grains }) {
      const installed = await installedPackages(grains);
      const versionOf = (name: string): string => installed.get(name)?.join(',') ?? '';
      const [first = ''] = names;
      if (names.length <= 1 && !isGlob(first)) return versionOf(first);
      const matched = names.flatMap((name) =>
        isGlob(name) ? [...installed.keys()].filter(compileGlob(name)) : [name],
      );
      return new Map(matched.map((name) => [name, versionOf(name)]));
    },
  }),
];
