import { dict, tuple, type Dict } from '@brine/core';

/** The `os` grain by os-release's ID, where it is not NAME without the word Linux. */
const OS_NAMES: Readonly<Record<string, string>> = {
  almalinux: 'AlmaLinux',
  amzn: 'Amazon',
  arch: 'Arch',
  archarm: 'Arch ARM',
  debian: 'Debian',
  fedora: 'Fedora',
  linuxmint: 'Mint',
  ol: 'OEL',
  pop: 'Pop',
  raspbian: 'Raspbian',
  rhel: 'RedHat',
  rocky: 'Rocky',
};

/** The `os_family` grain by a word of ID or ID_LIKE. */
const FAMILIES: readonly (readonly [RegExp, string])[] = [
  [/^(debian|ubuntu)$/, 'Debian'],
  [/^(rhel|fedora|centos|amzn)$/, 'RedHat'],
  [/suse|^sle[sd]/, 'Suse'],
  [/^arch$/, 'Arch'],
];

/** The systems that give their code name only in brackets, in VERSION. */
const BRACKETS_CODE_NAME = /^(rhel|almalinux|rocky)$/;

const DEBIAN_ARCHITECTURES: Readonly<Record<string, string>> = {
  x64: 'amd64',
  ia32: 'i386',
  arm: 'armhf',
  ppc64: 'ppc64el',
};

/** The `KEY=value` lines of os-release. */
function parseAssignments(text: string): Map<string, string> {
  const lines = [...text.matchAll(/^\s*(\w+)=(["']?)(.*?)\2\s*$/gm)];
  return new Map(lines.map(([, key = '', , value = '']) => [key, value.replace(/\\(["'$`\\])/g, '$1')]));
}

/** The grains that name a Linux distribution. `machine` is what `uname -m` says, and `arch` is Node's name for it. */
export function distributionGrains(osRelease: string, { machine, arch }: { machine: string; arch: string }): Dict {
  const fields = parseAssignments(osRelease);
  const id = fields.get('ID') ?? 'linux';
  const name = fields.get('NAME') ?? 'Linux';
  const lineage = [id, ...(fields.get('ID_LIKE') ?? '').split(' ')];
  const family = FAMILIES.find(([pattern]) => lineage.some((word) => pattern.test(word)))?.[1];
  const os = family === 'Suse' ? 'SUSE' : (OS_NAMES[id] ?? (name.replace(/(GNU\/)?Linux/i, '').trim() || name));
  const fullName = name === 'openSUSE Leap' ? 'Leap' : name;
  const release = fields.get('VERSION_ID') ?? '';
  const codeName = codeNameOf(id, fields);
  const parts = release.split('.').map((part) => (/^\d+$/.test(part) ? Number(part) : part));
  const [major = ''] = parts;
  return dict({
    os,
    os_family: family ?? os,
    osfullname: fullName,
    osrelease: release,
    osrelease_info: tuple(parts),
    osmajorrelease: typeof major === 'number' ? major : undefined,
    oscodename: codeName,
    osfinger: `${/^(Debian|Raspbian)$/.test(os) ? os : fullName}-${/^(Ubuntu|Pop)$/.test(os) ? release : major}`,
    osarch: family === 'Debian' ? (DEBIAN_ARCHITECTURES[arch] ?? arch) : machine,
    lsb_distrib_id: name,
    lsb_distrib_release: fields.get('VERSION_ID'),
    lsb_distrib_codename: id === 'rhel' ? fields.get('PRETTY_NAME') : codeName,
  });
}

function codeNameOf(id: string, fields: Map<string, string>): string {
  const bracketed = BRACKETS_CODE_NAME.test(id) ? /\((.*)\)/.exec(fields.get('VERSION') ?? '')?.[1] : undefined;
  return fields.get('VERSION_CODENAME') ?? bracketed ?? fields.get('PRETTY_NAME') ?? '';
}
