import type { PackageRecord, Step } from './inventory';
import { linesOf } from './manager';

type Normalize = (name: string) => string;

export const RECORD_FORMAT = '%{NAME}.%{ARCH}\t%|EPOCH?{%{EPOCH}:}:{}|%{VERSION}-%{RELEASE}[\t%{PROVIDENAME}]\n';

const STEP_KINDS: Readonly<Record<string, Step['kind']>> = {
  Installing: 'add',
  Reinstalling: 'add',
  Upgrading: 'replace',
  Updating: 'replace',
  Downgrading: 'replace',
  Removing: 'drop',
};

/** An epoch of 0 is the same as none. */
function plainVersion(version: string): string {
  return version.replace(/^0:/, '');
}

export function parseRecords(output: string, normalize: Normalize): PackageRecord[] {
  // rpm lists the keys that it trusts as packages.
  const lines = linesOf(output).filter((line) => !line.startsWith('gpg-pubkey.'));
  return lines.map((line) => {
    const [name = '', version = '', ...provides] = line.split('\t');
    return { name: normalize(name), version: plainVersion(version), condition: 'installed', provides };
  });
}

/** Reads the rows of `list` and `check-update`. yum goes on to the next line after a long name. */
export function parseListing(output: string, normalize: Normalize): { name: string; version: string }[] {
  const rows = [...output.matchAll(/^(\S+\.(?!src\s)\w+)\s+(\S+-\S+)\s+\S+ *$/gm)];
  return rows.map(([, name = '', version = '']) => ({ name: normalize(name), version: plainVersion(version) }));
}

/** Reads the table that comes before "Is this ok": headings, and under each its indented rows. */
export function parseTransaction(output: string, normalize: Normalize): Step[] {
  const [table = ''] = output.split(/^Transaction Summary/m);
  return [...table.matchAll(/^(\w+).*:\n((?: .*\n)+)/gm)].flatMap(([, heading = '', section = '']) => {
    const kind = Object.hasOwn(STEP_KINDS, heading) ? STEP_KINDS[heading] : undefined;
    const rows = kind ? [...section.matchAll(/^ (?: +(replacing) +)?(\S+)(?:\.|\s+)(\w+)\s+(\S+-\S+)/gm)] : [];
    return rows.map(([, replacing, name = '', arch = '', version = '']) => ({
      kind: replacing || !kind ? 'drop' : kind,
      name: normalize(`${name}.${arch}`),
      version: plainVersion(version),
    }));
  });
}

/** The names in a list of holds: `name = "a"` from dnf 5, `a-0:1-1.*` from dnf 4, and `0:a-1-1.*` from yum. */
export function parseHolds(list: string): string[] {
  const entries = list.matchAll(/^(?:name = "(.+)"|(?:\d+:)?(\w\S*)-[^\s-]+-[^\s-]+)\s*$/gm);
  return [...entries].map(([, quoted, bare = '']) => quoted ?? bare);
}
